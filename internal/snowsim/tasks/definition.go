package tasks

import (
	"encoding/json"
	"slices"
	"strings"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// Property is one `name = value` of CREATE TASK or ALTER TASK SET.
type Property struct {
	Name    string // in any case
	Value   string // a string's content, a number, or a resolved identifier (upper case unless it was quoted)
	Literal bool   // the value was written as a string
}

// Definition is what CREATE TASK says of a task. Empty text is a property that is not set.
type Definition struct {
	Warehouse                string // empty for a serverless task
	Schedule                 string // as written
	Config                   string
	OverlapPolicy            string
	ErrorIntegration         string
	SuccessIntegration       string
	Comment                  string
	TargetCompletionInterval string
	MinStatementSize         string
	MaxStatementSize         string
	Parameters               params.Layer
	Condition                string // WHEN
	Body                     string // AS

	ticks schedule
}

const (
	noOverlap    = "NO_OVERLAP"
	childOverlap = "ALLOW_CHILD_OVERLAP"
	allOverlap   = "ALLOW_ALL_OVERLAP"
)

// slot returns where a property is kept, or nil if it is a parameter or unknown.
func (d *Definition) slot(name string) *string {
	switch name {
	case "WAREHOUSE":
		return &d.Warehouse
	case "SCHEDULE":
		return &d.Schedule
	case "CONFIG":
		return &d.Config
	case "OVERLAP_POLICY", "ALLOW_OVERLAPPING_EXECUTION":
		return &d.OverlapPolicy
	case "ERROR_INTEGRATION":
		return &d.ErrorIntegration
	case "SUCCESS_INTEGRATION":
		return &d.SuccessIntegration
	case "COMMENT":
		return &d.Comment
	case "TARGET_COMPLETION_INTERVAL":
		return &d.TargetCompletionInterval
	case "SERVERLESS_TASK_MIN_STATEMENT_SIZE":
		return &d.MinStatementSize
	case "SERVERLESS_TASK_MAX_STATEMENT_SIZE":
		return &d.MaxStatementSize
	default:
		return nil
	}
}

func (d *Definition) set(properties []Property) error {
	var seen []string
	for _, p := range properties {
		p.Name = strings.ToUpper(p.Name)
		if slices.Contains(seen, p.Name) {
			return result.Errorf(codeUnpublished, "42601", "SQL compilation error:\nduplicate property '%s';", p.Name)
		}
		seen = append(seen, p.Name)
		if err := d.setOne(p); err != nil {
			return err
		}
	}
	return d.settle()
}

func (d *Definition) setOne(p Property) (err error) {
	switch slot := d.slot(p.Name); {
	case slot != nil:
		value, valid := p.stored()
		if !valid {
			return params.InvalidValue(p.Name, p.Value)
		}
		*slot = value
		if p.Name == "SCHEDULE" {
			d.ticks, err = parseSchedule(value)
		}
		return err
	case p.Name == "FINALIZE":
		return graphsUnsupported()
	case params.Known(params.Task, p.Name):
		d.Parameters, err = d.Parameters.Set(params.Setting{Name: p.Name, Value: p.Value})
		return err
	default:
		return invalidProperty(p.Name)
	}
}

// stored returns the value as the definition keeps it.
func (p Property) stored() (value string, valid bool) {
	upper := strings.ToUpper(p.Value)
	switch p.Name {
	case "WAREHOUSE":
		return p.warehouse(), p.warehouse() != ""
	case "ERROR_INTEGRATION", "SUCCESS_INTEGRATION": // unlike a warehouse's, a string here keeps its case
		return p.Value, p.Value != ""
	case "OVERLAP_POLICY":
		return upper, upper == noOverlap || upper == childOverlap || upper == allOverlap
	case "ALLOW_OVERLAPPING_EXECUTION":
		if upper == "TRUE" {
			return childOverlap, true
		}
		return noOverlap, upper == "FALSE"
	case "CONFIG":
		return p.Value, p.Literal && isJSONObject(p.Value)
	case "TARGET_COMPLETION_INTERVAL":
		interval, valid := parseInterval(p.Value)
		return p.Value, valid && interval >= shortestInterval
	case "SERVERLESS_TASK_MIN_STATEMENT_SIZE", "SERVERLESS_TASK_MAX_STATEMENT_SIZE":
		_, err := params.NewLayer(params.Task).Set(params.Setting{Name: params.UserTaskWarehouseSize, Value: upper})
		return upper, err == nil
	default:
		return p.Value, p.Literal
	}
}

// warehouse reads a string as the identifier that it holds.
func (p Property) warehouse() string {
	switch {
	case !p.Literal:
		return p.Value
	case len(p.Value) >= 2 && strings.HasPrefix(p.Value, `"`) && strings.HasSuffix(p.Value, `"`):
		return strings.ReplaceAll(p.Value[1:len(p.Value)-1], `""`, `"`)
	default:
		return strings.ToUpper(p.Value)
	}
}

func isJSONObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

func (d *Definition) unset(names []string) (err error) {
	for _, name := range names {
		if slot := d.slot(strings.ToUpper(name)); slot != nil {
			*slot = ""
			continue
		}
		d.Parameters, err = d.Parameters.Unset(name)
		if err != nil {
			return invalidProperty(name)
		}
	}
	return d.settle()
}

// settle fills in defaults, and refuses properties that do not go together.
func (d *Definition) settle() error {
	if d.Schedule == "" {
		d.ticks = schedule{}
	}
	if d.OverlapPolicy == "" {
		d.OverlapPolicy = noOverlap
	}
	_, sized := d.Parameters.Get(params.UserTaskWarehouseSize)
	switch {
	case d.Warehouse == "":
		return nil
	case sized:
		return refusal("Cannot set %s on a non-serverless task.", params.UserTaskWarehouseSize)
	case d.MinStatementSize != "" || d.MaxStatementSize != "":
		return refusal("Cannot set a serverless statement size on a non-serverless task.")
	case d.TargetCompletionInterval != "":
		return result.Errorf(91857, "42601", "TARGET_COMPLETION_INTERVAL is only allowed for serverless Tasks.")
	default:
		return nil
	}
}
