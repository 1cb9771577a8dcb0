package report

import "testing"

func TestTheObjectiveIsComparedExactly(t *testing.T) {
	for _, c := range []struct {
		objective string
		maxErrors *int64
		missed    bool
	}{
		{"99.9", nil, false}, // in floats, 1000 * (100 - 99.9) / 100 is just under 1
		{"99.9%", nil, false},
		{"99.900000000001", nil, true},
		{"100", nil, true},
		{"", new(int64(1)), false},
		{"", new(int64(0)), true},
		{"50", new(int64(0)), true},
		{"100", new(int64(10)), true},
	} {
		objective, _ := ParseObjective(c.objective)
		budget := Goal{objective, c.maxErrors}.budget(Counts{Total: 2000, Counted: 1000, Failures: 1})
		if (Period{Budget: budget}).overBudget() != c.missed || budget == nil {
			t.Errorf("%+v: the budget is %+v", c, budget)
		}
	}
}
