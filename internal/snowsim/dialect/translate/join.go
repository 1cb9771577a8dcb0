package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
)

func (t *translator) join(j *dialect.Join, s *scope) string {
	first := len(s.fields)
	left := t.from(j.Left, s)
	middle := len(s.fields)
	right := t.from(j.Right, s)
	sql := left + " " + j.Kind + " JOIN " + right
	if j.On != nil {
		on := t.joinCondition(j.On, s, aliasOf(right))
		if j.Kind == "LEFT" {
			return leftJoin(left, right, "*", on)
		}
		return sql + " ON " + on.sql
	}
	var shared []field
	var conditions []value
	for _, name := range j.Using {
		a, b := shadow(s.fields[first:middle], name), shadow(s.fields[middle:], name)
		conditions = append(conditions, t.compare("=", a, b))
		pair := t.unify(a, b)
		shared = append(shared, field{name: name, value: typed(pair[0].Type, "coalesce(%s)", list(pair))})
	}
	if shared == nil {
		return sql
	}
	s.fields = slices.Insert(s.fields, first, shared...)
	return sql + " ON " + join(conditions, " AND ")
}

func shadow(fields []field, name string) value {
	ref := &dialect.ColumnRef{Column: name}
	i := findField(fields, ref)
	if i < 0 {
		panic(ref.Invalid())
	}
	fields[i].shadowed = true
	return fields[i].value
}

// aliasOf takes the SQL of one source in a FROM.
func aliasOf(source string) string { return source[strings.LastIndexByte(source, ' ')+1:] }

// joinCondition is a translated ON.
//
// DuckDB tries every pair of rows for an outer or anti join if a part of its ON reads the left side and is no plain
// comparison of the two sides. It hashes the same condition in a correlated subquery.
type joinCondition struct {
	sql           string
	triesEachPair bool
}

var tableOfColumn = regexp.MustCompile(`\b(r\d+|target)\.`)

func (t *translator) joinCondition(x dialect.Expr, s *scope, right string) joinCondition {
	if and, ok := x.(*dialect.Binary); ok && and.Op == "AND" {
		a, b := t.joinCondition(and.Left, s, right), t.joinCondition(and.Right, s, right)
		return joinCondition{a.sql + " AND " + b.sql, a.triesEachPair || b.triesEachPair}
	}
	sql := t.filter(x, s, "ON")
	tables := tableOfColumn.FindAllString(sql, -1)
	readsLeft := slices.ContainsFunc(tables, func(table string) bool { return table != right+"." })
	readsRight := slices.Contains(tables, right+".")
	return joinCondition{sql, readsLeft && (!readsRight || !isComparison(x))}
}

func isComparison(x dialect.Expr) bool {
	b, ok := x.(*dialect.Binary)
	return ok && slices.Contains([]string{"<", "<=", ">", ">="}, b.Op) || equalitySides(x) != nil
}

// leftJoin offers at least those columns of the right side.
func leftJoin(left, right, columns string, on joinCondition) string {
	if on.triesEachPair {
		return fmt.Sprintf("%s LEFT JOIN (SELECT %s FROM %s WHERE %s) AS %s ON TRUE",
			left, columns, right, on.sql, aliasOf(right))
	}
	return fmt.Sprintf("%s LEFT JOIN %s ON %s", left, right, on.sql)
}

// unmatched returns a FROM and a WHERE for the rows of the left side that match none on the right.
func unmatched(left, right string, on joinCondition) string {
	if on.triesEachPair {
		return fmt.Sprintf("FROM %s WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s)", left, right, on.sql)
	}
	return fmt.Sprintf("FROM %s ANTI JOIN %s ON %s WHERE TRUE", left, right, on.sql)
}
