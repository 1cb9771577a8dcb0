//go:build cgo

package engine

import (
	"fmt"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/tasks"
)

func (x *execution) getDDL(args []string) (string, error) {
	name, err := dialect.ParseName(args[1], parseOptions(x.settings))
	if err != nil {
		return "", err
	}
	switch kind := dialect.ObjectKind(strings.ToUpper(args[0])); kind {
	case dialect.TaskKind:
		task, err := x.findTask(name)
		if err != nil {
			return "", err
		}
		return taskDDL(task), nil
	case dialect.TableKind, dialect.ViewKind:
		e, err := x.find(dialect.Object{Kind: kind, Name: name})
		switch {
		case err != nil:
			return "", err
		case e.Database == sharedDatabase:
			return "", unsupported("GET_DDL of a shared view")
		case e.view != nil:
			return e.view.Text + ";", nil
		}
		return tableDDL(e), nil
	}
	return "", compileError(1008, "22023", "Invalid object type: '%s'", args[0])
}

func stringLiteral(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

func tableDDL(e *entry) string {
	var lines, key []string
	for _, c := range e.columns {
		name := dialect.Name{c.Name}.String()
		line := name + " " + c.Type.String()
		if c.NotNull {
			line += " NOT NULL"
		}
		if c.Default != nil {
			line += " DEFAULT " + c.DefaultText
		}
		if c.Comment != "" {
			line += " COMMENT " + stringLiteral(c.Comment)
		}
		if c.PrimaryKey {
			key = append(key, name)
		}
		lines = append(lines, line)
	}
	if key != nil {
		lines = append(lines, "primary key ("+strings.Join(key, ", ")+")")
	}
	kind := strings.TrimSpace(string(e.lifetime) + " TABLE")
	ddl := fmt.Sprintf("create or replace %s %s (\n\t%s\n)", kind, dialect.Name{e.Name}, strings.Join(lines, ",\n\t"))
	if e.comment != "" {
		ddl += "COMMENT=" + stringLiteral(e.comment) + "\n"
	}
	return ddl + ";"
}

func taskDDL(t tasks.Task) string {
	lines := []string{"create or replace task " + dialect.Name{t.Name.Task}.String()}
	add := func(start, value string, spell func(string) string) {
		if value != "" {
			lines = append(lines, start+spell(value))
		}
	}
	identifier := func(name string) string { return dialect.Name{name}.String() }
	verbatim := func(text string) string { return text }
	add("warehouse=", t.Warehouse, identifier)
	add("schedule=", t.Schedule, stringLiteral)
	add("config=", t.Config, stringLiteral)
	add("error_integration=", t.ErrorIntegration, identifier)
	add("success_integration=", t.SuccessIntegration, identifier)
	add("COMMENT=", t.Comment, stringLiteral)
	var parameters []string
	for _, row := range (params.Stack{t.Parameters}).Show(nil).Rows {
		name, spell := row[0].Text, verbatim
		if params.TypeOf(name) == params.String {
			spell = stringLiteral
		}
		if value, _ := t.Parameters.Get(name); value != "" {
			parameters = append(parameters, name+"="+spell(value))
		}
	}
	add("", strings.Join(parameters, ", "), verbatim)
	add("when ", t.Condition, verbatim)
	add("as ", t.Body, verbatim)
	return strings.Join(lines, "\n\t") + ";"
}
