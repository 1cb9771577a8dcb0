// Package sample describes the four history views, and makes up a believable account's rows for them.
//
// Create a DuckDB table for each of Views from its Columns (as BIGINT, DOUBLE, VARCHAR, BOOLEAN, TIMESTAMPTZ and JSON),
// then execute one statement for each:
//
//	history := sample.History{End: clock.Now(), Days: 365}
//	db.Exec(history.Insert(sample.Login, `"SNOWFLAKE"."ACCOUNT_USAGE"."LOGIN_HISTORY"`))
//
// InsertRange makes the rows of any other span. The statements are plain DuckDB SQL: they need no macro or setting.
package sample

import "time"

// History says which account to make up. Equal values give equal rows.
type History struct {
	End           time.Time // of the sample; the bad month is the calendar month of 120 days before
	Days          int
	QueriesPerDay int // on average; 0 for 1,000
	Seed          uint32
}
