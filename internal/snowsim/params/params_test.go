package params

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/snowsim/result"
)

func layer(t *testing.T, level Level, settings ...Setting) Layer {
	t.Helper()
	l, err := NewLayer(level).Set(settings...)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestEveryParameterIsFoundAndTakesItsDefault(t *testing.T) {
	for _, d := range definitions {
		if _, err := NewLayer(Account).Set(Setting{strings.ToLower(d.name), d.fallback}); err != nil {
			t.Errorf("%s: %v", d.name, err)
		}
	}
}

func TestBadSettingsAreRefusedAndChangeNothing(t *testing.T) {
	for _, c := range []struct {
		level   Level
		setting Setting
		code    int
	}{
		{Session, Setting{"NO_SUCH", "1"}, 1006},
		{Session, Setting{UserTaskTimeout, "1"}, 1006},
		{Task, Setting{"READ_CONSISTENCY_MODE", "GLOBAL"}, 1006},
		{Session, Setting{Timezone, "utc"}, 1008},
		{Session, Setting{Timezone, "Local"}, 1008},
		{Session, Setting{Timezone, "PST"}, 1008},
		{Session, Setting{Timezone, ""}, 1008},
		{Session, Setting{Autocommit, "yes"}, 1008},
		{Session, Setting{LockTimeout, "1.5"}, 1008},
		{Session, Setting{QueryTag, strings.Repeat("x", 2001)}, 1008},
		{Session, Setting{"GO_QUERY_RESULT_FORMAT", "XML"}, 1008},
		{Task, Setting{Autocommit, "FALSE"}, 1008},
		{Task, Setting{UserTaskTimeout, "-5"}, 1008},
		{Task, Setting{UserTaskTimeout, "604800001"}, 1008},
		{Task, Setting{TaskAutoRetryAttempts, "31"}, 1008},
	} {
		after, err := NewLayer(c.level).Set(Setting{QueryTag, "first"}, c.setting)
		var refusal *result.Error
		if !errors.As(err, &refusal) || refusal.Code != c.code {
			t.Errorf("%s %.40v: got %v, want code %d", c.level, c.setting, err, c.code)
		}
		if _, set := after.Get(QueryTag); set {
			t.Errorf("%s %.40v: the setting before it was kept", c.level, c.setting)
		}
	}
}

func TestInnerLayersWinUntilUnset(t *testing.T) {
	account := layer(t, Account, Setting{Timezone, "Asia/Tokyo"}, Setting{Autocommit, "FALSE"})
	session := layer(t, Session, Setting{"timezone", "UTC"})
	unset, err := session.Unset("TimeZone")
	if err != nil {
		t.Fatal(err)
	}
	for want, stack := range map[string]Stack{"America/Los_Angeles": nil, "UTC": {account, session},
		"Asia/Tokyo": {account, unset}} {
		if got := stack.Location().String(); got != want {
			t.Errorf("zone is %s, want %s", got, want)
		}
	}
	if !slices.Contains(Stack{account, session}.Settings(), Setting{Autocommit, "false"}) {
		t.Error("the session does not inherit AUTOCOMMIT")
	}
}

func TestTheLowerNonZeroTimeoutBoundsATask(t *testing.T) {
	for _, c := range []struct {
		task, statement string
		want            time.Duration
	}{
		{"300000", "0", 5 * time.Minute},
		{"300000", "10", 10 * time.Second},
		{"0", "10", 10 * time.Second},
		{"0", "0", 7 * 24 * time.Hour},
	} {
		task := layer(t, Task, Setting{UserTaskTimeout, c.task}, Setting{StatementTimeout, c.statement})
		if got := (Stack{task}).TaskTimeout(); got != c.want {
			t.Errorf("%s ms and %s s: got %v, want %v", c.task, c.statement, got, c.want)
		}
	}
}

func TestShowNamesTheLevelOfEachValue(t *testing.T) {
	account := layer(t, Account, Setting{TaskAutoRetryAttempts, "2"})
	task := layer(t, Task, Setting{UserTaskTimeout, "0300000"})
	like := func(name string) bool {
		return name == TaskAutoRetryAttempts || name == UserTaskTimeout || name == SuspendTaskAfterNumFailures
	}
	var got []string
	for _, row := range (Stack{account, task}).Show(like).Rows {
		got = append(got, row[1].Text+"/"+row[2].Text+"/"+row[3].Text)
	}
	if want := []string{"10/10/", "2/0/ACCOUNT", "300000/3600000/TASK"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if rows := (Stack{account, NewLayer(Session)}).Show(like).Rows; len(rows) != 0 {
		t.Errorf("a session lists %d task parameters", len(rows))
	}
}
