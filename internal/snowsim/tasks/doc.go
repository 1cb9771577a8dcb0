// Package tasks holds an account's tasks: their definitions, schedules, runs and history. It knows no SQL.
//
// Make one Scheduler with New, and Close it before what its hooks use. Each statement is one call, which answers
// with the statement's result or a *result.Error:
//
//	CREATE [OR REPLACE | OR ALTER] TASK   Create
//	ALTER TASK                            Set, Unset, ModifyBody, ModifyCondition, Resume, Suspend
//	DROP TASK                             Drop
//	EXECUTE TASK                          Execute
//	SHOW TASKS, DESCRIBE TASK             Show, of what the caller keeps from List or Get
//	SHOW PARAMETERS IN TASK               params.Stack{account, task.Parameters}.Show
//	TASK_HISTORY()                        History, then Run.Value for each column
//	GRANT OWNERSHIP ON TASK               SetOwner
//	ALTER ACCOUNT SET                     SetAccountParameters
//	SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS   Cancel
//
// The caller resolves names, and looks at Get for the privileges that a statement needs. Warehouses, integrations and
// the owner's privileges are checked by the Check that it passes. Options.Run runs a body, and Options.Finished
// receives each row for the TASK_HISTORY view. No hook is called under the scheduler's lock, so a hook may take the
// caller's locks and call the Scheduler (Advance and Close apart).
//
// Move time with Scheduler.Advance. When the clock is moved directly, the ticks that it jumps over become one run.
package tasks
