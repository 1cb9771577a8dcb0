package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing/fstest"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"histmig/internal/migration"
)

// Migrate has golang-migrate run the steps, track by track, and keeps log up to date, also when a step fails.
func (st Statements) Migrate(ctx context.Context, sender Sender, log *Log, steps []migration.Step) error {
	for len(steps) > 0 {
		track := steps[0].Track
		n := slices.IndexFunc(steps, func(step migration.Step) bool { return step.Track != track })
		if n < 0 {
			n = len(steps)
		}
		d := &driver{
			ctx:        ctx,
			sender:     sender,
			statements: st,
			log:        log,
			track:      track,
			steps:      steps[:n],
			version:    steps[0].From,
			atEnd:      steps[0].OpensBuiltInTrack(),
		}
		if err := d.migrate(); err != nil {
			return err
		}
		steps = steps[n:]
	}
	return nil
}

func (d *driver) migrate() error {
	files, err := iofs.New(rendered(d.steps), ".")
	if err != nil {
		return err
	}
	m, err := migrate.NewWithInstance("rendered", files, "snowflake", d)
	if err != nil {
		return err
	}
	if target := d.steps[len(d.steps)-1].To; target == 0 {
		err = m.Down()
	} else {
		err = m.Migrate(uint(target))
	}
	_, closeErr := m.Close()
	return cmp.Or(err, closeErr)
}

// rendered returns the steps as golang-migrate's source. The version below them is there too, since it checks
// that both ends of a run exist.
func rendered(steps []migration.Step) fstest.MapFS {
	files := fstest.MapFS{}
	for _, step := range steps {
		name := fmt.Sprintf("%d_step.up.sql", step.To)
		if step.To < step.From {
			name = fmt.Sprintf("%d_step.down.sql", step.From)
		}
		files[name] = &fstest.MapFile{Data: []byte(step.SQL())}
	}
	if below := min(steps[0].From, steps[len(steps)-1].To); below > 0 {
		files[fmt.Sprintf("%d_step.up.sql", below)] = &fstest.MapFile{}
	}
	return files
}
