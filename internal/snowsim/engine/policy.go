//go:build cgo

package engine

import (
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

const policyReferences = "POLICY_REFERENCES"

func (x *execution) setRowPolicy(s *dialect.SetRowPolicy) (*result.Result, error) {
	return x.edit(s.Target, func(e *entry) error {
		e.rowPolicy = s.Policy
		return nil
	})
}

// policiesOn answers POLICY_REFERENCES for a table.
func (x *execution) policiesOn(args []dialect.Argument) (translate.Relation, error) {
	given, err := x.arguments(policyReferences, args, map[string]result.Type{
		"REF_ENTITY_NAME": result.Text, "REF_ENTITY_DOMAIN": result.Text,
	})
	if err != nil {
		return translate.Relation{}, err
	}
	if !strings.EqualFold(given["REF_ENTITY_DOMAIN"].Text, "TABLE") {
		return translate.Relation{}, compileError(938, "22023", "REF_ENTITY_DOMAIN must be 'TABLE'")
	}
	name, err := dialect.ParseName(given["REF_ENTITY_NAME"].Text, parseOptions(x.settings))
	if err != nil {
		return translate.Relation{}, err
	}
	table, err := x.find(tableNamed(name))
	if err != nil {
		return translate.Relation{}, err
	}
	var policies []dialect.Name
	if table.rowPolicy != nil {
		policies = append(policies, table.rowPolicy)
	}
	return translate.Rows(listing[dialect.Name]{
		text("POLICY_NAME", dialect.Name.Last), constant[dialect.Name]("POLICY_KIND", "ROW_ACCESS_POLICY"),
	}.fill(policies)), nil
}
