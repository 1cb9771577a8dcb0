package scaffold

import (
	"fmt"
	"maps"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// propose returns the ways to archive a view, the best first. What the request gives comes before what is known of the
// view, and that before a guess. Only a guess has alternatives.
func propose(name sqltext.Ident, columns sqltext.Columns, request Request) ([]proposal, error) {
	if err := request.check(columns); err != nil {
		return nil, err
	}
	known, comments := migration.KnownView(request.View, columns)
	known.Name = name
	start := proposal{Archive: known, comments: comments, guesses: map[string]string{}}
	if known.Mode == "" {
		start.comments = []string{fmt.Sprintf("The rows of %s. histmig does not know this view, and went by the "+
			"names and types of its columns: check each guess before you apply this file.", request.View.Name)}
		start.guessPersonal()
	}
	start.chooseMode(request)
	timed, err := start.withTimes(request)
	if err != nil {
		return nil, err
	}
	var proposals []proposal
	for _, p := range timed {
		proposals = append(proposals, p.withKeys(request)...)
	}
	if len(proposals) == 0 {
		return nil, fmt.Errorf("no column of %s looks like a key\nName the columns that tell its rows apart with --key",
			request.View)
	}
	return proposals, nil
}

func (r Request) check(columns sqltext.Columns) error {
	for _, name := range append([]sqltext.Ident{r.Time}, r.Key...) {
		if _, found := columns.Find(name); name != "" && !found {
			return fmt.Errorf("%s has no column %s\nIts columns are: %s", r.View, name, listed(columns, nil))
		}
	}
	if column, given := columns.Find(r.Time); given && !canDate(column.Type) {
		return fmt.Errorf("%s is a %s, and only a TIMESTAMP_LTZ, a TIMESTAMP_TZ or a DATE can date a row\n%s",
			r.Time, column.Type, timeAdvice(columns))
	}
	return nil
}

func timeAdvice(columns sqltext.Columns) string {
	if names := listed(columns, canDate); names != "" {
		return "Give --time with one of " + names + ", or --mode snapshot, which needs none"
	}
	return "The view has no such column. Give --mode snapshot, which needs none"
}

// listed names the columns, or those of some types.
func listed(columns sqltext.Columns, only func(sqltext.Type) bool) string {
	var names []sqltext.Ident
	for _, column := range columns {
		if only == nil || only(column.Type) {
			names = append(names, column.Name)
		}
	}
	return sqltext.JoinIdents(names, ", ")
}

// chooseMode forgets what is known of the view for another mode than the one that is asked for.
func (p *proposal) chooseMode(request Request) {
	known := p.Mode
	switch {
	case request.Mode != "":
		p.Mode = request.Mode
	case known == "" || known == migration.Snapshot && request.Time != "":
		p.guessMode(request.Time)
	}
	if p.Mode == known {
		return
	}
	p.Key = nil
	p.MayBeEmpty = false
	if known != "" {
		comment := fmt.Sprintf("The rows of %s. histmig would keep them in the mode %s.", p.Source.Name, known)
		p.comments = []string{comment}
	}
	if p.Mode == migration.Snapshot {
		p.Time = ""
		p.Renamed = nil
		p.MayBeEmpty = true
		p.guesses["allow"] = "the view may rightly be empty. If it never is, delete this line, and such a run fails."
	} else if known == "" {
		p.guessLookedUp(request.Key)
	}
}

func (p proposal) withTimes(request Request) ([]proposal, error) {
	switch {
	case p.Mode == migration.Snapshot:
		return []proposal{p}, nil
	case request.Time != "":
		p.Time = request.Time
		return []proposal{p}, nil
	case p.Time != "":
		return []proposal{p}, nil
	}
	var proposals []proposal
	for _, name := range p.eventTimes() {
		p.Time = name
		proposals = append(proposals, p.guessing("time", "this column dates a row, and never changes."))
	}
	if len(proposals) == 0 {
		return nil, fmt.Errorf("the mode %s needs a time, and histmig cannot tell which column of %s dates a row\n%s",
			p.Mode, p.Source, timeAdvice(p.viewColumns()))
	}
	return proposals, nil
}

func (p proposal) withKeys(request Request) []proposal {
	switch {
	case len(request.Key) > 0:
		p.Key = request.Key
		return []proposal{p}
	case request.Mode == migration.Revise:
		p.Key = nil
		return []proposal{p}
	case len(p.Key) > 0 || p.Mode == migration.Revise:
		return []proposal{p}
	case p.Mode == migration.Snapshot:
		return p.withObjectKeys()
	}
	events := p.guessing("key", "so wide that no two events share it. An event that changes is then kept twice.")
	events.Key = p.eventKey()
	if request.Mode == migration.Append {
		return []proposal{events}
	}
	events.onlyIfDistinct = true
	all := p.guessing("mode", "no key tells these rows apart, so the archive takes all that the view has for a time.")
	all.Mode = migration.Revise
	return []proposal{events, all}
}

func (p proposal) withObjectKeys() []proposal {
	var proposals []proposal
	for _, key := range slices.CompactFunc(p.objectKeys(), slices.Equal) {
		p.Key = key
		if len(key) > 0 {
			const reason = "these identify an object. Rows that come to share them are all kept, as one version."
			proposals = append(proposals, p.guessing("key", reason))
		}
	}
	return proposals
}

// guessing returns the proposal with the reason for one more guess, under the word of its header line.
func (p proposal) guessing(word, reason string) proposal {
	p.guesses = maps.Clone(p.guesses)
	p.guesses[word] = reason
	return p
}
