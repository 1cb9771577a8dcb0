package manifest

import (
	"fmt"

	"histmig/internal/terminal"
)

// mostListed keeps a list of files or faults readable.
const mostListed = 20

func listText(items []string) string {
	text := ""
	for _, item := range items[:min(len(items), mostListed)] {
		text += "\n  " + terminal.Inline(item)
	}
	if len(items) > mostListed {
		text += fmt.Sprintf("\n  and %s more, which --json lists", terminal.Count(int64(len(items)-mostListed)))
	}
	return text
}

// Text lists the faults, unless there is just the one that Err names.
func (f Faults) Text() string {
	if len(f) < 2 {
		return ""
	}
	var lines []string
	for _, fault := range f {
		lines = append(lines, fault.String())
	}
	return "Faults:" + listText(lines) + "\n"
}

// Warnings names the stray files, which a query over the folders would count.
func (l Leftovers) Warnings() []string {
	if len(l.Stray) == 0 {
		return nil
	}
	return []string{terminal.Plural(len(l.Stray), "stray file") + " in no manifest, and not counted. " +
		"An export that is stopped leaves such files. Keep each until it is named as no longer needed:" +
		listText(l.Stray)}
}

// Text says which files may be removed, and which must not be.
func (l Leftovers) Text() string {
	text := ""
	if len(l.Replaced) > 0 {
		text += "These files are no longer needed, and may be removed. " +
			"Their days were exported again, or have expired:" + listText(l.Replaced) + "\n"
	}
	if len(l.OnlyCopies) > 0 {
		text += "Keep these files. Their days were sealed again, and they may be the only copy of rows " +
			"that the archive has lost:" + listText(l.OnlyCopies) + "\n"
	}
	return text
}
