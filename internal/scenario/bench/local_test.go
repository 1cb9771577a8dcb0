//go:build cgo && bench

package bench_test

import (
	"fmt"
	"runtime"
	"testing"
	"testing/fstest"

	"histmig/internal/migration"
	"histmig/migrations"
)

const localRepeats = 15

// localMigrations reads a folder of 100 migrations and one of 1,000, as every command does before it connects.
func localMigrations(b *testing.B) []figure {
	read := func(into *timings, dir fstest.MapFS) {
		runtime.GC()
		into.time(func() {
			set, err := migration.Read(migrations.Files, dir)
			if err != nil {
				b.Fatal(err)
			}
			set.Catalog(set.Latest())
		})
	}
	var few, many timings
	for range localRepeats {
		read(&few, columnAdders(100))
		read(&many, columnAdders(1000))
	}
	return []figure{within("Reading 1,000 local migrations", many, "100", few, 10)}
}

// columnAdders returns a folder of that many migrations, each of which adds a column to one archive.
func columnAdders(count int) fstest.MapFS {
	dir := fstest.MapFS{}
	for version := 1; version <= count; version++ {
		name := fmt.Sprintf("%06d_add", version)
		alter := "ALTER TABLE {{.Schema}}.QUERY_HISTORY"
		up := fmt.Sprintf("%s ADD COLUMN IF NOT EXISTS C%d INT;", alter, version)
		down := fmt.Sprintf("{{if .DropData}}%s DROP COLUMN IF EXISTS C%d;{{end}}", alter, version)
		dir[name+".up.sql"] = &fstest.MapFile{Data: []byte(up)}
		dir[name+".down.sql"] = &fstest.MapFile{Data: []byte(down)}
	}
	return dir
}
