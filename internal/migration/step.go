package migration

import (
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// Step is one file, rendered, that takes a track from one version to the next or the one before.
type Step struct {
	Track      Track
	From, To   int
	File       File
	Statements []Statement
	// Withheld is what a down file would also run with DropData.
	Withheld []Statement
}

// SQL returns the step as one script.
func (s Step) SQL() string {
	var b strings.Builder
	for _, statement := range s.Statements {
		b.WriteString(statement.SQL + ";\n")
	}
	return b.String()
}

// Steps renders the files that lead from one version to another, in the order in which to run them.
// It refuses a rollback that would pull something from under a local migration.
func (s *Set) Steps(from, to Versions, values Values) ([]Step, error) {
	if err := s.checkRollback(from, to, values.DropData); err != nil {
		return nil, err
	}
	remaining := s.Catalog(to)
	var steps []Step
	for _, track := range slices.Backward(s.tracks) {
		for v := from[track]; v > to[track]; v-- {
			step, err := s.Track(track)[v-1].rollback(values, remaining)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
	}
	values.DropData = false
	for _, track := range s.tracks {
		for v := from[track] + 1; v <= to[track]; v++ {
			m := s.Track(track)[v-1]
			statements, err := m.Up.render(values.of(m))
			if err != nil {
				return nil, err
			}
			statements = s.widen(m, statements, values.Schema)
			steps = append(steps, Step{Track: track, From: v - 1, To: v, File: m.Up, Statements: statements})
		}
	}
	return steps, nil
}

func (m Migration) rollback(values Values, remaining Catalog) (Step, error) {
	statements, err := m.renderDown(values, remaining)
	if err != nil {
		return Step{}, err
	}
	values.DropData = true
	all, err := m.renderDown(values, remaining)
	if err != nil {
		return Step{}, err
	}
	withheld := slices.DeleteFunc(all, func(s Statement) bool {
		return slices.ContainsFunc(statements, func(run Statement) bool { return run.SQL == s.SQL })
	})
	return Step{
		Track:      m.Track,
		From:       m.Version,
		To:         m.Version - 1,
		File:       m.Down,
		Statements: statements,
		Withheld:   withheld,
	}, nil
}

// renderDown leaves out the statements that would drop what the remaining migrations declare.
func (m Migration) renderDown(values Values, remaining Catalog) ([]Statement, error) {
	statements, err := m.Down.render(values)
	stillNeeded := func(s Statement) bool { return remaining.keeps(s.effect(), values.Schema, m.declares.archive) }
	return slices.DeleteFunc(statements, stillNeeded), err
}

// Destroys returns the statements of the steps that drop or overwrite data.
func Destroys(steps []Step) []string {
	var found []Statement
	for _, step := range steps {
		for _, s := range step.Statements {
			if s.effect().destroys() || len(s.innerDamage()) > 0 {
				found = append(found, s)
			}
		}
	}
	return shortest(found)
}

// Withheld returns the statements that would drop what the steps keep.
func Withheld(steps []Step) []string {
	var found []Statement
	for _, step := range steps {
		found = append(found, step.Withheld...)
	}
	return shortest(found)
}

// Drops reports whether the steps drop the object.
func Drops(steps []Step, object Object) bool {
	for _, step := range steps {
		for _, s := range step.Statements {
			e := s.effect()
			if e.verb == drop && e.object() == object {
				return true
			}
		}
	}
	return false
}

// shortest leaves out the dropping of columns whose table is dropped too.
func shortest(statements []Statement) []string {
	dropped := map[sqltext.Ident]bool{}
	for _, s := range statements {
		e := s.effect()
		if e.dropsTable() {
			dropped[e.name()] = true
		}
	}
	list := []string{}
	for _, s := range statements {
		e := s.effect()
		if e.verb != dropColumn || !dropped[e.name()] {
			list = append(list, s.SQL+";")
		}
	}
	return list
}

// DependsError means that the local migration of that version must be rolled back first.
type DependsError struct {
	error
	Version int
}

func (s *Set) checkRollback(from, to Versions, dropData bool) error {
	builtInUndone := s.Between(to.With(Local, from[Local]), from)
	if len(builtInUndone) == 0 {
		return nil
	}
	lost := s.Catalog(from).lostIn(s.Catalog(to), dropData)
	for _, m := range slices.Backward(s.all[Local][:to[Local]]) {
		for _, statement := range m.declares.statements {
			i := statement.firstNeeded(lost)
			if i >= 0 {
				needed := sqltext.JoinIdents(lost[i], ".")
				return &DependsError{Version: m.Version, error: m.Up.errorf(statement.Line,
					"this local migration depends on %s, which the rollback would remove", needed)}
			}
		}
	}
	return nil
}

// lostIn returns the objects, and with dropData the columns under their tables' names, that later lacks.
func (c Catalog) lostIn(later Catalog, dropData bool) [][]sqltext.Ident {
	var lost [][]sqltext.Ident
	for _, object := range c.Objects {
		if !slices.Contains(later.Objects, object) {
			lost = append(lost, []sqltext.Ident{object.Name})
		}
	}
	for _, archive := range c.Archives {
		for _, column := range archive.Columns {
			if dropData && !later.Declares(archive.Name, column.Name) {
				lost = append(lost, []sqltext.Ident{archive.Name, column.Name})
			}
		}
	}
	return lost
}

// firstNeeded returns the index of the first path all of whose names the statement holds, or -1.
func (s Statement) firstNeeded(paths [][]sqltext.Ident) int {
	mentioned := s.mentioned(slices.Concat(paths...))
	return slices.IndexFunc(paths, func(path []sqltext.Ident) bool {
		return !slices.ContainsFunc(path, func(name sqltext.Ident) bool { return !mentioned[name] })
	})
}
