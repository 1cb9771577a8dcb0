//go:build cgo

package engine

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

const mostFilesNamed = 1000

// load reads all of its files or none, as ON_ERROR = ABORT_STATEMENT does.
func (x *execution) load(s *dialect.Load) (*result.Result, error) {
	e, err := x.writable(s.Insert.Table, access.Insert)
	if err != nil {
		return nil, err
	}
	p, err := x.place(s.From, access.Read)
	if err != nil {
		return nil, err
	}
	options, err := readCopyOptions(s.Options, "FILES FORCE LOAD_UNCERTAIN_FILES",
		map[string]string{"PARQUET": "USE_LOGICAL_TYPE NULL_IF", "JSON": "NULL_IF"})
	if err != nil {
		return nil, err
	}
	names, err := filesToLoad(p, options)
	if err != nil {
		return nil, err
	}
	number := dialect.TypeOf(result.Fixed)
	answer := &result.Result{Kind: result.Load, Columns: resultColumns(append(textColumns("file", "status"),
		newColumn("rows_parsed", number), newColumn("rows_loaded", number)))}
	var inserts, loaded []string
	for _, name := range names {
		info, err := os.Stat(p.path(name))
		if err != nil || !info.Mode().IsRegular() {
			return nil, result.Errorf(100112, "22000", "Remote file '%s' was not found.", p.shown+name)
		}
		version := fmt.Sprint(p.path(name), info.Size(), info.ModTime())
		if _, seen := e.rows.loaded.Load(version); seen && !options.on("FORCE") {
			continue
		}
		files, rows, err := x.stagedFile(p.path(name), options)
		if err != nil {
			return nil, unreadable(err, p.shown+name)
		}
		insert, err := x.env().Load(s.Insert, e.relation(), files)
		if err != nil {
			return nil, err
		}
		inserts, loaded = append(inserts, insert), append(loaded, version)
		answer.Rows = append(answer.Rows,
			[]result.Value{result.String(p.shown + name), result.String("LOADED"), result.Int(rows), result.Int(rows)})
	}
	if inserts == nil {
		return status("Copy executed with 0 files processed."), nil
	}
	if _, err := x.exec(e, appending, strings.Join(inserts, ";")); err != nil {
		return nil, unreadable(err, p.shown+p.prefix)
	}
	for _, version := range loaded {
		e.rows.loaded.Store(version, true)
	}
	return answer, nil
}

// filesToLoad joins the path and each name in FILES with no separator, as Snowflake does.
func filesToLoad(p place, options copyOptions) (names []string, err error) {
	named, given := options["FILES"]
	if !given {
		return p.files()
	} else if len(named.List) > mostFilesNamed {
		return nil, compileError(1008, "22023", "FILES takes at most %d names", mostFilesNamed)
	}
	for _, file := range named.List {
		names = append(names, p.prefix+file.Value)
		if !fs.ValidPath(p.prefix + file.Value) {
			return nil, result.Errorf(100112, "22000", "Remote file '%s' was not found.", p.shown+p.prefix+file.Value)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func (x *execution) stagedFile(path string, options copyOptions) (files translate.Relation, rows int64, err error) {
	if options.word("TYPE") == "JSON" {
		files = translate.StagedJSON(path)
	} else {
		fields, err := x.session.client.Rows(x.ctx, translate.ParquetFields(path))
		if err != nil {
			return files, 0, err
		}
		nulls := []string{`\N`}
		if given, ok := options["NULL_IF"]; ok {
			nulls = nil
			for _, p := range given.List {
				nulls = append(nulls, p.Value)
			}
		}
		files = translate.StagedParquet(path, fields, nulls)
	}
	rows, err = x.count("SELECT count(*) FROM " + files.SQL)
	return files, rows, err
}

// unreadable blames the file for an error that is not one of the statement's own.
func unreadable(err error, name string) error {
	if known := asResultError(err); known.Code == 603 || known.Code == 2 {
		return result.Errorf(100152, "22000", "Error parsing the file '%s': %s", name,
			strings.TrimPrefix(known.Message, "SQL execution internal error:\n"))
	}
	return err
}
