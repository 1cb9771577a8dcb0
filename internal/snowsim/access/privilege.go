package access

import (
	"slices"
	"strings"

	"histmig/internal/snowsim/result"
)

// Privilege is spelled as in a GRANT statement: upper case, with one space between words.
type Privilege string

// The privileges that can be granted.
const (
	Ownership           Privilege = "OWNERSHIP"
	Usage               Privilege = "USAGE"
	Monitor             Privilege = "MONITOR"
	Operate             Privilege = "OPERATE"
	Modify              Privilege = "MODIFY"
	Select              Privilege = "SELECT"
	Insert              Privilege = "INSERT"
	Update              Privilege = "UPDATE"
	Delete              Privilege = "DELETE"
	Truncate            Privilege = "TRUNCATE"
	References          Privilege = "REFERENCES"
	Read                Privilege = "READ"
	Write               Privilege = "WRITE"
	CreateStage         Privilege = "CREATE STAGE"
	CreateSchema        Privilege = "CREATE SCHEMA"
	CreateTable         Privilege = "CREATE TABLE"
	CreateView          Privilege = "CREATE VIEW"
	CreateTask          Privilege = "CREATE TASK"
	CreateDatabase      Privilege = "CREATE DATABASE"
	CreateWarehouse     Privilege = "CREATE WAREHOUSE"
	CreateIntegration   Privilege = "CREATE INTEGRATION"
	CreateRole          Privilege = "CREATE ROLE"
	CreateUser          Privilege = "CREATE USER"
	ExecuteTask         Privilege = "EXECUTE TASK"
	ExecuteManagedTask  Privilege = "EXECUTE MANAGED TASK"
	ExecuteAlert        Privilege = "EXECUTE ALERT"
	ExecuteManagedAlert Privilege = "EXECUTE MANAGED ALERT"
	CreateAlert         Privilege = "CREATE ALERT"
	ManageGrants        Privilege = "MANAGE GRANTS"
	MonitorExecution    Privilege = "MONITOR EXECUTION"
	MonitorUsage        Privilege = "MONITOR USAGE"
	ImportedPrivileges  Privilege = "IMPORTED PRIVILEGES"
)

// Privileges returns what GRANT ALL gives on a kind of object.
func Privileges(kind Kind) []Privilege {
	switch kind {
	case KindAccount:
		return []Privilege{
			CreateDatabase, CreateIntegration, CreateRole, CreateUser, CreateWarehouse,
			ExecuteAlert, ExecuteManagedAlert, ExecuteManagedTask, ExecuteTask, ManageGrants, MonitorExecution,
			MonitorUsage,
		}
	case KindDatabase:
		return []Privilege{CreateSchema, Modify, Monitor, Usage}
	case KindSchema:
		return []Privilege{CreateAlert, CreateStage, CreateTable, CreateTask, CreateView, Modify, Monitor, Usage}
	case KindTable:
		return []Privilege{Delete, Insert, References, Select, Truncate, Update}
	case KindView:
		return []Privilege{References, Select}
	case KindTask, KindAlert:
		return []Privilege{Monitor, Operate}
	case KindWarehouse:
		return []Privilege{Modify, Monitor, Operate, Usage}
	case KindStage:
		return []Privilege{Read, Usage, Write}
	case KindUser:
		return []Privilege{Monitor}
	default:
		return []Privilege{Usage}
	}
}

func checkKind(p Privilege, kind Kind) error {
	if slices.Contains(Privileges(kind), p) {
		return nil
	}
	return result.Errorf(3008, "42601", "SQL compilation error:\nInvalid object type '%s' for privilege '%s'.", kind, p)
}

func checkGrantable(p Privilege, on Object) error {
	shared := Database(sharedDatabase)
	switch {
	case p == ImportedPrivileges && on == shared:
		return nil
	case on.within(shared) && !on.isRole():
		return result.Errorf(3005, "42501", "SQL compilation error: Granting individual privileges on imported "+
			"database is not allowed. Use 'GRANT IMPORTED PRIVILEGES' instead.")
	}
	return checkKind(p, on.Kind)
}

func insufficient(on Object) error {
	kind := strings.ToLower(strings.ReplaceAll(string(on.Kind), "_", " "))
	return result.Errorf(3001, "42501",
		"SQL access control error:\nInsufficient privileges to operate on %s '%s'", kind, on.Name)
}
