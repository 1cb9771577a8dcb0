package migration

// checkSession refuses a file that would leave its session unfit to record it: the log is written from the same
// session, and in a transaction that is never committed both the file's work and its entry would be lost.
func (f File) checkSession(statements []Statement) error {
	var open *Statement
	for _, s := range statements {
		c := cursor{s.SQL}
		switch {
		case c.at("BEGIN"), c.at("START", "TRANSACTION"):
			open = &s
		case c.atAny("COMMIT", "ROLLBACK"):
			open = nil
		case c.take("ALTER", "SESSION") && c.seek("AUTOCOMMIT", `"AUTOCOMMIT"`):
			return f.errorf(s.Line, "histmig needs AUTOCOMMIT on, to record the migration\n"+
				"Put the statements between BEGIN; and COMMIT;")
		case c.at("USE", "ROLE"):
			return f.errorf(s.Line, "another role could not record the migration, and would own what it creates\n"+
				"Grant the deploy role what the file needs")
		}
	}
	if open != nil {
		return f.errorf(open.Line, "this transaction is never ended, so its work would be lost\nAdd COMMIT;")
	}
	return nil
}
