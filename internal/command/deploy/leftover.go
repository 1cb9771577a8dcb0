package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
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
	set := p.state.Migrations
	furthest := p.From
	for track, version := range set.Latest() {
		if p.request.covers(track) {
			furthest = furthest.With(track, version)
		}
	}
	installed, remaining, latest := set.Catalog(p.From), set.Catalog(p.To), set.Catalog(furthest)
	uninstalls := p.request.DropData && p.request.To != nil && *p.request.To == 0
	for _, object := range latest.Objects {
		if !p.isLeftover(object, installed, remaining) {
			continue
		}
		kind := strings.ToUpper(string(object.Kind))
		drop := fmt.Sprintf("DROP %s IF EXISTS %s", kind, p.state.Schema.Object(object.Name))
		if object.Kind == migration.Table && !uninstalls {
			p.kept = append(p.kept, drop+";")
		} else {
			p.leftovers = append(p.leftovers, leftover{kind: object.Kind, drop: drop})
		}
	}
	p.kept = append(p.kept, keptColumns(p.state, installed, remaining, latest)...)
}

func (p *Plan) isLeftover(object migration.Object, installed, remaining migration.Catalog) bool {
	isTask := object.Kind == migration.Task
	comment := p.state.Relations[object.Name].Comment
	if live := p.state.Tasks[object.Name]; isTask && live != nil {
		comment = live.Comment
	}
	beyondVersion := !slices.Contains(installed.Objects, object)
	forgotten := isTask && !slices.Contains(remaining.Objects, object) && !migration.Drops(p.steps, object)
	return migration.IsMarked(comment) && (beyondVersion || forgotten)
}

func (d *deployment) dropLeftovers(ctx context.Context, r *run.Runner) error {
	var dropped []string
	for _, l := range d.leftovers {
		r.Comment("This %s is histmig's, and lies beyond the version", l.kind)
		if err := r.Exec(ctx, run.Statement{SQL: l.drop, Failure: l.drop}); err != nil {
			return err
		}
		dropped = append(dropped, l.drop+";")
	}
	d.result.Dropped = append(d.result.Dropped, dropped...)
	return nil
}

// keptColumns returns the statements that would drop what earlier rollbacks kept of the archives that remain.
func keptColumns(state *inspect.State, installed, remaining, latest migration.Catalog) []string {
	var statements []string
	for _, staying := range remaining.Archives {
		a, _ := latest.Archive(staying.Name)
		for _, column := range a.Columns {
			_, exists := state.Archives[a.Name].Table.Find(column.Name)
			if exists && !installed.Declares(a.Name, column.Name) {
				table := state.Schema.Object(a.Name)
				drop := fmt.Sprintf("ALTER TABLE %s DROP COLUMN IF EXISTS %s;", table, column.Name)
				statements = append(statements, drop)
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
