//go:build cgo

package engine

import (
	"context"
	"fmt"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// execution is one statement as it runs. It sees the session's state and the time as they were when it began.
type execution struct {
	*Account
	state
	session  *Session
	ctx      context.Context
	queryID  string
	now      time.Time
	settings params.Stack
	// variables are those of the enclosing scripting block.
	variables map[string]translate.Constant
	// exceptions are those that the enclosing blocks declare.
	exceptions map[string]*dialect.Exception
	// piped has the results of the statements before this one in a pipe, under $1, $2 and so on.
	piped map[string]*result.Result
	// depth counts the views and the EXECUTE IMMEDIATEs that enclose this.
	depth int
	// checking is set while a view's query is bound only to be checked: it must have no effect.
	checking       bool
	needsWarehouse bool
}

func (s *Session) newExecution(ctx context.Context, queryID string) *execution {
	return &execution{
		Account: s.account, state: s.current(), session: s, ctx: ctx, queryID: queryID,
		now: s.account.clock.Now().Truncate(time.Millisecond), settings: s.parameters(),
	}
}

func (x *execution) execute(statement dialect.Statement) (*result.Result, error) {
	switch s := statement.(type) {
	case *dialect.Query:
		return x.query(s)
	case *dialect.Insert:
		return x.insert(s)
	case *dialect.Update:
		return x.update(s)
	case *dialect.Delete:
		return x.delete(s)
	case *dialect.Truncate:
		return x.truncate(s)
	case *dialect.Merge:
		return x.paced(s)
	case *dialect.List:
		return x.list(s)
	case *dialect.Unload:
		return x.unload(s)
	case *dialect.Load:
		return x.load(s)
	case *dialect.Transaction:
		return x.transaction(s)
	case *dialect.Block:
		return x.block(s)
	case *dialect.Pipe:
		return x.pipe(s)
	case *dialect.ExecuteImmediate:
		return x.executeImmediate(s)
	case *dialect.Use:
		return x.use(s.Object)
	case *dialect.UseNoSecondaryRoles: // no session here has any
		return done(nil)
	case *dialect.Show:
		return x.show(s)
	case *dialect.ShowGrants:
		return x.showGrants(s)
	case *dialect.Describe:
		if s.Kind == dialect.IntegrationKind {
			return x.describeIntegration(s.Object)
		}
		return x.describe(s.Object)
	case *dialect.ExecuteAlert:
		return x.executeAlert(s)
	case *dialect.Notify:
		return x.notify(s)
	case *dialect.ExecuteTask:
		return x.executeTask(s)
	case *dialect.Alter:
		if s.Kind == dialect.SessionKind {
			return x.alterSession(s)
		}
	}
	if err := x.session.endTransaction(true); err != nil {
		return nil, err
	}
	return x.define(statement)
}

// define runs DDL. The statements that fill or wait for a table take the catalog's lock themselves, and late.
func (x *execution) define(statement dialect.Statement) (*result.Result, error) {
	switch s := statement.(type) {
	case *dialect.CreateTable:
		return x.createTable(s)
	case *dialect.CreateView:
		return x.createView(s)
	case *dialect.AddColumns:
		return x.addColumns(s)
	case *dialect.RetypeColumns:
		return x.retypeColumns(s)
	}
	x.defining.Lock()
	defer x.defining.Unlock()
	switch s := statement.(type) {
	case *dialect.SetRowPolicy:
		return x.setRowPolicy(s)
	case *dialect.Create:
		return x.create(s)
	case *dialect.Drop:
		return x.drop(s.Target)
	case *dialect.Undrop:
		return x.undrop(s.Table)
	case *dialect.Alter:
		return x.alter(s)
	case *dialect.DropColumns:
		return x.dropColumns(s)
	case *dialect.RenameColumn:
		return x.renameColumn(s)
	case *dialect.CommentOnColumn:
		return x.commentOnColumn(s)
	case *dialect.Rename:
		return x.rename(s)
	case *dialect.CreateTask:
		return x.createTask(s)
	case *dialect.CreateAlert:
		return x.createAlert(s)
	case *dialect.AlterAlert:
		return x.alterAlert(s)
	case *dialect.AlterTask:
		return x.alterTask(s)
	case *dialect.AddToken:
		return x.addToken(s)
	case *dialect.Grant:
		return x.grant(s)
	case *dialect.GrantRole:
		return x.grantRole(s)
	}
	return nil, unsupported(fmt.Sprintf("%T", statement))
}

func status(format string, args ...any) *result.Result {
	return &result.Result{
		Kind:    result.DDL,
		Columns: resultColumns(textColumns("status")),
		Rows:    [][]result.Value{{result.String(fmt.Sprintf(format, args...))}},
	}
}

// done answers a statement that has nothing to report but its error, if any.
func done(err error) (*result.Result, error) {
	if err != nil {
		return nil, err
	}
	return status("Statement executed successfully."), nil
}

func (x *execution) transaction(s *dialect.Transaction) (*result.Result, error) {
	if s.Action == "BEGIN" {
		x.session.begun = true
		return done(nil)
	}
	return done(x.session.endTransaction(s.Action == "COMMIT"))
}

func (x *execution) use(target dialect.Object) (*result.Result, error) {
	o, err := x.qualify(target)
	switch {
	case err != nil:
		return nil, cannotOperate()
	case o.Kind == access.KindRole && (x.session.kind == taskSession || !x.access.MayUse(x.user, o.Name)):
		return nil, cannotOperate()
	case o.Kind != access.KindRole && (!x.mayEnter(x.role, o) || !x.mayUse(x.role, o)):
		return nil, cannotOperate()
	}
	x.makeCurrent(o)
	return done(nil)
}

func (x *execution) makeCurrent(o access.Object) {
	x.session.change(func(st *state) {
		switch o.Kind {
		case access.KindRole:
			st.role = o.Name
		case access.KindWarehouse:
			st.warehouse = o.Name
		case access.KindSchema:
			st.database, st.schema = o.Database, o.Name
		case access.KindDatabase:
			st.database, st.schema = o.Name, ""
			if x.mayUse(st.role, access.Schema(o.Name, publicSchema)) {
				st.schema = publicSchema
			}
		}
	})
}

func applied(layer params.Layer, s *dialect.Alter) (params.Layer, error) {
	if s.Set == nil {
		return layer.Unset(s.Unset...)
	}
	var settings []params.Setting
	for _, p := range s.Set {
		settings = append(settings, params.Setting{Name: p.Name, Value: p.Value})
	}
	return layer.Set(settings...)
}

func (x *execution) alterSession(s *dialect.Alter) (*result.Result, error) {
	layer, err := applied(x.layer, s)
	if err != nil {
		return nil, err
	}
	x.session.change(func(st *state) { st.layer = layer })
	if _, set := layer.Get(params.Autocommit); set &&
		x.session.parameters().Bool(params.Autocommit) != x.settings.Bool(params.Autocommit) {
		return done(x.session.endTransaction(true))
	}
	return done(nil)
}

func (x *execution) alterAccount(s *dialect.Alter) (*result.Result, error) {
	if !x.isAdmin(x.role) {
		return nil, insufficient(access.Account())
	}
	layer, err := applied(*x.parameters.Load(), s)
	if err == nil {
		x.parameters.Store(&layer)
		x.scheduler.SetAccountParameters(layer)
	}
	return done(err)
}
