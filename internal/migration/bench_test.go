package migration

import (
	"fmt"
	"testing"
	"testing/fstest"
)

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

func BenchmarkReadLocalMigrations(b *testing.B) {
	for _, count := range []int{100, 1000} {
		dir := columnAdders(count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				set := mustRead(b, dir)
				set.Catalog(set.Latest())
			}
		})
	}
}
