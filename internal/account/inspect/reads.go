package inspect

import (
	"context"
	"errors"
	"maps"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// lookSessions is how many reads of a look go side by side. Each further session costs two requests of its own.
const lookSessions = 5

// readInRounds reads the tasks, then their runs and parameters, and then the alert's runs. The reads that wait for
// nothing fill the sessions that a round leaves free.
func (l *look) readInRounds(ctx context.Context) error {
	waiting := l.independentReads()
	round := func(reads ...snowflake.Job) error {
		free := min(max(lookSessions-len(reads), 0), len(waiting))
		reads = append(reads, waiting[:free]...)
		waiting = waiting[free:]
		return l.account.Together(ctx, reads...)
	}
	pages, reads := l.taskPages()
	if err := round(append(reads, l.readIdentity)...); err != nil || l.Warehouse == "" {
		return err
	}
	l.Tasks = task.Tasks{}
	for _, page := range pages {
		maps.Copy(l.Tasks, page)
	}
	if l.Relations.Has(ledger.ChainTable) {
		waiting = append(waiting, l.summarizeChain)
	}
	if err := round(l.readRuns, l.readParameters); err != nil {
		return err
	}
	if l.Alert.IsOwn() {
		waiting = append(waiting, l.readAlertRuns, l.checkIntegration)
	}
	return l.account.Together(ctx, waiting...)
}

// independentReads has the alert and the settings first, since the last round goes by them.
func (l *look) independentReads() []snowflake.Job {
	reads := []snowflake.Job{l.readAlert}
	if l.Relations.Has(ledger.SettingsTable) {
		reads = append(reads, l.readSettings)
	}
	if l.Relations.Has(ledger.LogTable) {
		reads = append(reads, l.readLog)
	}
	if len(l.marked(migration.Table)) > 0 {
		reads = append(reads, l.readColumns)
	}
	if len(l.marked(migration.View)) > 0 {
		reads = append(reads, l.readViews)
	}
	if l.Relations.Has(ledger.FilesTable) {
		reads = append(reads, l.readFiles)
	}
	return reads
}

// marked returns the tables, or the views, that migrations have made.
func (l *look) marked(kind migration.Kind) []sqltext.Ident {
	var names []sqltext.Ident
	for name, relation := range l.Relations {
		isView := relation.Kind == string(migration.View)
		if migration.IsMarked(relation.Comment) && isView == (kind == migration.View) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// taskPages returns reads that list the tasks side by side, and the pages that they fill.
func (l *look) taskPages() ([]task.Tasks, []snowflake.Job) {
	var expected []sqltext.Ident
	for _, table := range l.marked(migration.Table) {
		expected = append(expected, migration.Archive{Name: table}.Task())
	}
	parts := task.Parts(expected)
	pages := make([]task.Tasks, len(parts))
	var reads []snowflake.Job
	for i, part := range parts {
		reads = append(reads, func(ctx context.Context, s *snowflake.Session) (err error) {
			pages[i], err = part.List(ctx, s, l.Schema)
			return err
		})
	}
	return pages, reads
}

func (l *look) readIdentity(ctx context.Context, s *snowflake.Session) (err error) {
	l.Identity, err = s.Identity(ctx)
	return err
}

func (l *look) readAlert(ctx context.Context, s *snowflake.Session) (err error) {
	l.Alert, err = task.FindAlert(ctx, s, l.Schema)
	return err
}

func (l *look) readSettings(ctx context.Context, s *snowflake.Session) (err error) {
	l.Stored, err = ledger.ReadSettings(ctx, s, l.Schema)
	return err
}

func (l *look) readLog(ctx context.Context, s *snowflake.Session) (err error) {
	l.Log, err = ledger.ReadLog(ctx, s, l.Schema)
	return err
}

func (l *look) readViews(ctx context.Context, s *snowflake.Session) (err error) {
	l.Views, err = s.ViewTexts(ctx, l.Schema)
	return err
}

func (l *look) readFiles(ctx context.Context, s *snowflake.Session) (err error) {
	l.Files, err = ledger.ReadFiles(ctx, s, l.Schema)
	return err
}

func (l *look) summarizeChain(ctx context.Context, s *snowflake.Session) (err error) {
	l.Chain, err = ledger.SummarizeChain(ctx, s, l.Schema, l.Account)
	return err
}

func (l *look) readAlertRuns(ctx context.Context, s *snowflake.Session) (err error) {
	l.Alert.AlertRuns, err = task.ReadAlertRuns(ctx, s, l.Schema)
	return err
}

// mostInOneList is how many tables and views have their columns listed by one SHOW. A longer list would come in
// chunks, from a host that a firewall may block.
const mostInOneList = 25

func (l *look) readColumns(ctx context.Context, s *snowflake.Session) (err error) {
	if len(l.Relations) <= mostInOneList {
		l.tables, err = s.SchemaColumns(ctx, l.Schema)
	}
	if err == nil && len(l.tables) == 0 {
		l.unordered = true
		l.tables, err = s.ColumnsOfEach(ctx, l.Schema, l.marked(migration.Table))
	}
	return err
}

// ownTasks returns those that migrations have made.
func (l *look) ownTasks() task.Tasks {
	own := maps.Clone(l.Tasks)
	maps.DeleteFunc(own, func(_ sqltext.Ident, live *task.Task) bool { return !migration.IsMarked(live.Comment) })
	return own
}

func (l *look) readParameters(ctx context.Context, s *snowflake.Session) error {
	var tasks []*task.Task
	for _, name := range slices.Sorted(maps.Keys(l.ownTasks())) {
		tasks = append(tasks, l.Tasks[name])
	}
	return task.ReadParameters(ctx, s, tasks...)
}

// readRuns gives a role that cannot read Snowflake's view of the older runs what the tasks have recorded of them.
func (l *look) readRuns(ctx context.Context, s *snowflake.Session) (err error) {
	own := l.ownTasks()
	if len(own) == 0 {
		return nil
	}
	l.histories, err = own.Histories(ctx, s, l.Now)
	isCutShort := func(h task.History) bool { return h.CutShort }
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(l.histories)), isCutShort) {
		return err
	}
	caughtUp, err := ledger.ReadCaughtUp(ctx, s, l.Schema, l.Relations)
	for archive, at := range caughtUp {
		name := migration.Archive{Name: archive}.Task()
		if l.histories[name].CutShort {
			l.histories[name] = l.histories[name].WithSuccessAt(at)
		}
	}
	return unlessHidden(err)
}

// checkIntegration finds an alert that could not send. Its runs show that only once it has something to say.
func (l *look) checkIntegration(ctx context.Context, s *snowflake.Session) error {
	chosen, _ := l.Settings() // whoever uses damaged settings names them
	if chosen.Notify == "" {
		return nil
	}
	err := task.CheckIntegration(ctx, s, chosen.Notify, l.Role)
	if errors.As(err, new(task.UnsendableError)) {
		l.Alert.Unsendable, err = err, nil
	}
	return err
}
