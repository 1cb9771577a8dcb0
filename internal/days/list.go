package days

import "strings"

// List names every one of some dates, which are in order. It gives a run of them by its first and last.
func List(dates []Date) string {
	var texts []string
	for _, run := range Runs(dates) {
		first, last := DateOf(run.From), DateOf(run.To)-1
		text := first.String()
		if last != first {
			text += " to " + last.String()
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}
