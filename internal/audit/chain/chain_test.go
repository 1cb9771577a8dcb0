package chain

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
)

const today days.Date = 20800

func day(date days.Date, rows int64, content string) DayRecord {
	return DayRecord{Date: date, Sum: digest.Sum{Rows: rows, Digest: digest.Of([]byte(content))}}
}

func entry(kind Kind, on days.Date, listed ...DayRecord) Entry {
	return Entry{Kind: kind, Origin: Origin{At: on.Time()}, Archive: "A", DatedBy: "T", Days: listed}
}

func read(texts ...string) (c Chain, err error) {
	for _, text := range texts {
		if err := c.Add(text); err != nil {
			return c, err
		}
	}
	return c, nil
}

func TestAnEditedChainDoesNotReadOrDoesNotExtendItsHead(t *testing.T) {
	c := Chain{}.Append(
		entry(Seal, today, day(1, 1, "a")),
		entry(Seal, today, day(2, 1, "b")),
		entry(Seal, today, day(3, 1, "c")),
	)
	a, b, z := c[0].Text, c[1].Text, c[2].Text
	edit := func(text string) string { return strings.Replace(text, `"rows":1`, `"rows":2`, 1) }
	for want, texts := range map[string][]string{
		"":                             {a, b, z, c.Append(Entry{Kind: Export})[3].Text},
		"is gone":                      {},
		"ends at entry 2":              {a, b},
		"entry 3 stands where entry 2": {a, z},
		"entry 1 stands where entry 2": {a, a, b, z},
		"entry 3 does not hold":        {a, edit(b), z},
		"entry 3 has another hash":     {a, b, edit(z)},
		"entry 2 cannot be read":       {a, b[:40], z},
		"limit of 1 MB":                {a + strings.Repeat(" ", MaxText)},
		"not one that histmig writes":  {strings.Replace(a, `"seal"`, `"export"`, 1)},
		"later histmig":                {strings.Replace(a, `"format":1`, `"format":2`, 1)},
	} {
		stored, err := read(texts...)
		if err == nil {
			err = stored.Extends(c.Head())
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEntryAfterTheHeadChangesASealedDayOnlyWhereHistmigCould(t *testing.T) {
	const old, recent = today - 500, today - 10
	first := entry(Seal, today, day(old, 2, "old"), day(recent, 2, "recent"))
	first.Empty = []Span{{From: old - 9, To: old - 1}}
	erased := day(old, 2, "new")
	erased.Erased = 1
	accepted := entry(Seal, today+1, day(recent, 2, "new"))
	accepted.Reason = "an erasure by hand"
	for name, c := range map[string]struct {
		later   Entry
		honours bool
	}{
		"a late row":                       {entry(Seal, today+30, day(recent, 3, "new")), true},
		"a first seal":                     {entry(Seal, today+900, day(today, 3, "new")), true},
		"an erasure":                       {entry(Erase, today+900, erased), true},
		"a lost row":                       {entry(Seal, today+30, day(recent, 1, "new")), false},
		"a day that the source has lost":   {entry(Seal, today+400, day(recent, 3, "new")), false},
		"an entry dated before the head":   {entry(Seal, old+5, day(old, 2, "new")), false},
		"a row on a day sealed as empty":   {entry(Seal, today, day(old-3, 1, "new")), false},
		"an erasure that leaves no marker": {entry(Erase, today, day(old, 2, "new")), false},
		"an accepted change":               {accepted, true},
	} {
		before := Chain{}.Append(first)
		after, changed := before.Append(c.later), c.later.Days[0]
		if got := after.SealsUnder(before.Head()).Of("A").Day(changed.Date).Sum == changed.Sum; got != c.honours {
			t.Errorf("%s: honoured is %v", name, got)
		}
		if after.Seals().Of("A").Day(changed.Date).Sum != changed.Sum {
			t.Errorf("%s: not honoured under its own head", name)
		}
	}
}

func TestASnapshotsDayIsNeverSealedAgainAfterTheHead(t *testing.T) {
	first := entry(Seal, today, day(today-10, 2, "old"))
	first.DatedBy = snapshotTime
	before := Chain{}.Append(first)
	after := before.Append(entry(Seal, today, day(today-10, 3, "new")))
	seal := after.SealsUnder(before.Head()).Of("A").Day(today - 10)
	if seal.Rows != 2 {
		t.Errorf("the day has the seal %v", seal.DayRecord)
	}
}

func TestAnExpiryEmptiesEveryDayButThoseThatItKeeps(t *testing.T) {
	var all, kept []DayRecord
	for date := range days.Date(3 * daysInEntry) {
		all = append(all, day(date+1, 2, "all"))
		if date%2 == 0 && date < 2500 {
			kept = append(kept, day(date+1, 1, "kept"))
		}
	}
	sealed := Chain{}.Append(entry(Seal, today, all...))
	expiry, later := entry(Expire, today, kept...), entry(Expire, today, DayRecord{Date: 1})
	expiry.Before, later.Before = 2501, 2601
	var texts []string
	for _, link := range sealed.Append(expiry, later) {
		texts = append(texts, link.Text)
	}
	c, err := read(texts...)
	if err != nil {
		t.Fatal(err)
	}
	seals := c.SealsUnder(sealed.Head()).Of("A")
	var got []DayRecord
	for _, seal := range seals.WithRows() {
		got = append(got, seal.DayRecord)
	}
	if !slices.Equal(got, slices.Concat(kept[1:], all[2600:])) || seals.Day(2).Was.Rows != 2 ||
		!seals.Expired(2600) || seals.Expired(2601) || seals.End() != 3001 {
		t.Errorf("%d days have rows, and days expired before %d", len(got), seals.ExpiredBefore)
	}
}

func TestAHeadReadsBackAndOtherFilesDoNot(t *testing.T) {
	head := Chain{}.Append(entry(Seal, today)).Head()
	text := string(head.Text())
	for _, same := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		if got, err := ParseHead(same); err != nil || got != head {
			t.Errorf("got %v, %v", got, err)
		}
	}
	longHash := strings.Replace(text, `"hash": "`, `"hash": "0`, 1)
	for _, other := range []string{"", "{}", "null", "[1]", text[:50], text + text, longHash} {
		if _, err := ParseHead(other); err == nil {
			t.Errorf("%q passes for a head", other)
		}
	}
	if _, err := ParseHead(`{"histmig_head": 2, "hash": 1}`); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestWithNoViewADayThatIsSealedAgainFailsTheAudit(t *testing.T) {
	before := Chain{}.Append(entry(Seal, today, day(today-10, 2, "sealed")))
	for name, c := range map[string]struct {
		later DayRecord
		fails bool
	}{
		"a first seal":    {day(today-9, 2, "new"), false},
		"the same values": {day(today-10, 2, "sealed"), false},
		"another row":     {day(today-10, 3, "new"), true},
		"no row":          {DayRecord{Date: today - 10}, true},
	} {
		after := before.Append(entry(Seal, today, c.later))
		if err := after.AuditAlone(before.Head(), nil); (err != nil) != c.fails {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnOrderAfterTheHeadFailsTheAuditUntilItIsApproved(t *testing.T) {
	before := Chain{}.Append(entry(Seal, today, day(today-10, 2, "sealed")))
	accepted := entry(Seal, today)
	accepted.Reason = "by hand"
	for _, order := range []Entry{entry(Erase, today), entry(Expire, today), accepted} {
		after := before.Append(entry(Seal, today), Entry{Kind: Export}, order)
		if err := after[:3].Audit(before.Head(), nil); err != nil {
			t.Errorf("with no order: %v", err)
		}
		unapproved, _ := errors.AsType[UnapprovedError](after.Audit(before.Head(), nil))
		if len(unapproved.Orders) != 1 || unapproved.Orders[0].Sequence != 4 {
			t.Errorf("%s: the unapproved orders are %v", order.Kind, unapproved.Orders)
		}
		if after.Audit(before.Head(), Link.IsOrder) != nil || after.Audit(after.Head(), nil) != nil {
			t.Errorf("%s: it fails though it is approved", order.Kind)
		}
	}
}
