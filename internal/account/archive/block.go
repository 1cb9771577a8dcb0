package archive

import (
	"cmp"
	"slices"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// block is what the templates of a scripting block refer to. The block builds its MERGE as text, so where a statement
// has the view's columns written out, a block has a variable.
type block struct{ statement }

func (c Copy) block(from, to string) block {
	c.view = nil
	c.Fields = c.fitted()
	return block{statement{Copy: c, From: from, To: to}}
}

func (b block) render(name string) string { return render(b.Mode, name, b) }

// variable marks the place of a variable's value in the MERGE. No name holds a NUL.
func variable(name string) string { return "\x00" + name + "\x00" }

// MergeText returns the expression for the text of the MERGE.
func (b block) MergeText() string {
	escape := strings.NewReplacer(`'`, `''`, `\`, `\\`)
	parts := strings.Split(b.render("merge"), "\x00")
	for i, part := range parts {
		if i%2 == 0 {
			parts[i] = "'" + escape.Replace(part) + "'"
		}
	}
	return "\n" + strings.Join(parts, " || ")
}

// SelectList puts the hash first, where no alias can hide the view's own values from it.
func (b block) SelectList() string {
	var items []string
	if len(b.Hash) > 0 {
		items = append(items, b.hashField().Selected())
	}
	if b.KeepsExtra() {
		items = append(items, Field{migration.Extra, variable("extra")}.Selected())
	}
	return strings.Join(append(items, variable("select_list")), ",\n    ")
}

// list returns the fields that histmig makes up, and then the variable that has the declared ones.
func (b block) list(alias, declared string, more ...sqltext.Ident) string {
	var own []sqltext.Ident
	if len(b.Hash) > 0 {
		own = append(own, b.Key[0])
	}
	if b.KeepsExtra() {
		own = append(own, migration.Extra)
	}
	qualified := func(name sqltext.Ident) string { return qualify(alias, name) + ", " }
	return join(append(own, more...), "", qualified) + variable(declared)
}

func (b block) FieldNames() string { return b.list("", "column_list") }

// ArchivedValues has NULL for a column that the view has lost.
func (b block) ArchivedValues() string { return b.list("archived", "archived_list") }

// WrittenList returns the columns of a new row, or with the alias "fresh" its values.
func (b block) WrittenList(alias string) string {
	return b.list(alias, cmp.Or(alias, "column")+"_list", b.versionColumns()...)
}

// Revises counts HISTMIG_EXTRA too: an amount that is kept there settles like any other.
func (b block) Revises(name sqltext.Ident) bool { return b.IsCompared(name) || name == migration.Extra }

// Revised leaves HISTMIG_EXTRA to the block, which knows its keys.
func (b block) Revised(name sqltext.Ident) string {
	if name == migration.Extra {
		return variable("revised_extra")
	}
	return b.statement.Revised(name)
}

func (b block) Spans() sqltext.Object        { return b.Table.Schema.Object(ledger.SpansTable) }
func (b block) Declared() []migration.Column { return b.declared() }
func (b block) Withheld() string             { return join(b.withheld(), ", ", sqltext.Ident.Literal) }
func (b block) Pace() pace                   { return paceOf(b.schedule) }
func (block) RescuedForms() []rule           { return rescuedForms }

// HasSiblings reports whether a column is filled from one of another name.
func (b block) HasSiblings() bool {
	return slices.ContainsFunc(b.declared(), func(column migration.Column) bool { return column.From != column.Name })
}

// Required lists the columns that may not turn NULL. The fields of a hash may: it is made from the view's own values.
func (b block) Required() string {
	names := slices.Clone(b.Key)
	if b.Time != "" && !slices.Contains(names, b.Time) {
		names = append(names, b.Time)
	}
	return join(names, ", ", sqltext.Ident.Literal)
}

// KindOf returns the type by which a column finds its rules.
func (block) KindOf(column migration.Column) string { return declaredKind(column) }

// Rules returns the rules for each type that the archive has, the usual ones first.
func (b block) Rules() []rule { return slices.Concat(b.rules()) }

// UsualRules counts the rules for a view that is as declared.
func (b block) UsualRules() int {
	usual, _ := b.rules()
	return len(usual)
}

func (b block) rules() (usual, others []rule) {
	for _, column := range b.declared() {
		rules := rulesFor(column)
		if !slices.Contains(usual, rules[0]) {
			usual = append(usual, rules[0])
			others = append(others, rules[1:]...)
		}
	}
	return usual, others
}
