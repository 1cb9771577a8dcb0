package sample

import (
	"fmt"
	"slices"
	"strings"
)

// Lengths of time, in milliseconds.
const (
	hour = 60 * 60 * 1000
	day  = 24 * hour
	week = 7 * day
)

// parts is how finely a week's queries are shared out over its hours.
const parts = 336

// pace gives every query there will ever be a number, in time order. Numbers come in batches. The sessions of a batch
// sign in during the batch before it.
type pace struct {
	Batch, Sessions       int64 // queries and sessions in a batch
	FirstBatch, LastBatch int64 // enough to cover the range
	perWeek               int64
	knots                 []int64 // when in the week each equal part of its queries begins, and the last ends
}

func newPace(queriesPerDay, from, to int64) pace {
	p := pace{Batch: min(max(queriesPerDay/30, 1), 32), perWeek: 7 * queriesPerDay, knots: weekKnots()}
	p.Sessions = max(p.Batch/8, 1)
	p.FirstBatch, p.LastBatch = max(p.queryAt(from, -1)/p.Batch-1, 1), p.queryAt(to, 1)/p.Batch+2
	return p
}

// queryAt returns the number of the query that is so many parts of a week away from a time.
func (p pace) queryAt(ms, away int64) int64 {
	part, _ := slices.BinarySearch(p.knots, ms%week)
	return (ms/week*parts + int64(part) + away) * p.perWeek / parts
}

// timeOf returns SQL for the time of a position, which is counted in thousandths of a query.
func (p pace) timeOf(position string) string {
	var lengths []int64
	for i := range parts {
		lengths = append(lengths, p.knots[i+1]-p.knots[i])
	}
	return fmt.Sprintf("(%[1]s // %[2]d * %[3]d + %[5]s[%[1]s %% %[2]d * %[4]d // %[2]d + 1]"+
		" + %[6]s[%[1]s %% %[2]d * %[4]d // %[2]d + 1] * (%[1]s %% %[2]d * %[4]d %% %[2]d) // %[2]d)",
		"("+position+")", p.perWeek*1000, week, parts, list(p.knots), list(lengths))
}

// at is timeOf for a position that is known already.
func (p pace) at(position int64) int64 {
	perWeek := p.perWeek * 1000
	part, into := position%perWeek*parts/perWeek, position%perWeek*parts%perWeek
	return position/perWeek*week + p.knots[part] + (p.knots[part+1]-p.knots[part])*into/perWeek
}

func list(numbers []int64) string {
	// one literal plans faster than hundreds
	return "('" + strings.ReplaceAll(fmt.Sprint(numbers), " ", ",") + "'::BIGINT[])"
}

func weekKnots() []int64 {
	var total, sum int64
	for h := range int64(week / hour) {
		total += busyness(h)
	}
	var knots []int64
	for h := range int64(week / hour) {
		// A part is total/parts of busyness; both sides are scaled by parts to stay whole.
		for next := int64(len(knots)) * total; next < (sum+busyness(h))*parts; next += total {
			knots = append(knots, h*hour+(next-sum*parts)*hour/(busyness(h)*parts))
		}
		sum += busyness(h)
	}
	return append(knots, week)
}

// busyness is the relative number of queries in an hour of the week.
func busyness(hourOfWeek int64) int64 {
	switch h := hourOfWeek % 24; {
	case h == 2 || h == 3: // the nightly batch
		return 5
	case hourOfWeek >= 5*24 || h < 8 || h >= 20:
		return 2
	case h == 8 || h == 12 || h >= 18:
		return 6
	default:
		return 12
	}
}
