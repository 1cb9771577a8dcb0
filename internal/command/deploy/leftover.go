package deploy

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/migration"
)

// leftover is an object of histmig's that lies beyond the version: a rollback kept it, a force passed over it,
// or it is a task that its down file forgets.
type leftover struct {
	kind migration.Kind
	drop string
}

// noteLeftovers has a rollback remove leftover tasks and views. Leftover tables go only in a rollback of everything
// with DropData, which is how an uninstall is finished.
func (p *Plan) noteLeftovers() {
	s, r, furthest := p.seen, p.request, p.From
	for track, version := range s.Migrations.Latest() {
		if p.covers(track) {
			furthest = furthest.With(track, version)
		}
	}
	installed, remaining := s.Migrations.Catalog(p.From), s.Migrations.Catalog(p.To)
	latest := s.Migrations.Catalog(furthest)
	for _, object := range latest.Objects {
		comment := s.Relations[object.Name].Comment
		if live := s.Tasks[object.Name]; object.Kind == migration.Task && live != nil {
			comment = live.Comment
		}
		forgotten := object.Kind == migration.Task && !slices.Contains(remaining.Objects, object) && !migration.Drops(p.steps, object)
		if !migration.IsMarked(comment) || slices.Contains(installed.Objects, object) && !forgotten {
			continue
		}
		drop := fmt.Sprintf("DROP %s IF EXISTS %s", strings.ToUpper(string(object.Kind)), s.Schema.Object(object.Name))
		if object.Kind != migration.Table || r.DropData && r.To != nil && *r.To == 0 {
			p.leftovers = append(p.leftovers, leftover{kind: object.Kind, drop: drop})
		} else {
			p.kept = append(p.kept, drop+";")
		}
	}
	p.kept = append(p.kept, keptColumns(s, installed, remaining, latest)...)
}

// keptColumns returns the statements that would drop what earlier rollbacks kept of the archives that remain.
func keptColumns(s *inspect.State, installed, remaining, latest migration.Catalog) []string {
	var statements []string
	for _, staying := range remaining.Archives {
		a, _ := latest.Archive(staying.Name)
		for _, column := range a.Columns {
			if _, there := s.Archives[a.Name].Table.Find(column.Name); there && !installed.Declares(a.Name, column.Name) {
				statements = append(statements, fmt.Sprintf("ALTER TABLE %s DROP COLUMN IF EXISTS %s;", s.Schema.Object(a.Name), column.Name))
			}
		}
	}
	return statements
}

// destroys returns the plan's statements that need the user's word.
func (p *Plan) destroys() []string {
	if !p.request.DropData {
		return nil
	}
	statements := migration.Destroys(p.steps)
	for _, l := range p.leftovers {
		if l.kind == migration.Table {
			statements = append(statements, l.drop+";")
		}
	}
	return statements
}
