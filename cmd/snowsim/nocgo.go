//go:build !cgo

// Snowsim needs cgo; this build of it only says so.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "snowsim: built without cgo, but its database, DuckDB, needs a C compiler\n"+
		"Install one, then run: CGO_ENABLED=1 go build ./cmd/snowsim")
	os.Exit(1)
}
