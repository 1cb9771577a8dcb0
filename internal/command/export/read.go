package export

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// contents is what a stage's folder holds.
type contents struct {
	manifest.Set
	files []string
}

// damageError is a fault in the manifests themselves.
type damageError struct{ error }

func (e damageError) Unwrap() error { return e.error }

// read lists the folder and reads its manifests. It changes nothing that outlives a session.
func (s Stage) read(ctx context.Context, r *run.Runner) (contents, error) {
	found := contents{Set: manifest.Set{KeepTexts: true}}
	files, err := s.listExport(ctx, r)
	if err != nil || len(files) == 0 {
		return found, err
	}
	found.files = pathsOf(files)
	err = r.Aside(ctx, func(r *run.Runner) error { return s.loadManifests(ctx, r, files, &found.Set) })
	switch {
	case errors.Is(err, chain.ErrNewer):
		return found, fmt.Errorf("cannot read the export in %s: %w\nUpgrade histmig", s, err)
	case errors.As(err, new(damageError)):
		return found, problemf("the export in %s is damaged: %w\n"+
			"Put the file back from another copy, or start a new export under another path", s, err)
	case err != nil:
		return found, fmt.Errorf("cannot read the manifests in %s: %w%s", s, err, s.accessAdvice(err))
	}
	return found, nil
}

// listExport names the files from the export's folder on. Only a manifest shows where that starts in a listed name,
// so without one it returns none.
func (s Stage) listExport(ctx context.Context, r *run.Runner) ([]stagedFile, error) {
	manifests, err := s.list(ctx, r, manifest.Folder)
	if err != nil {
		return nil, err
	}
	root := rootOf(manifests)
	if root == "" {
		return nil, nil
	}
	files, err := s.list(ctx, r, "")
	for i := range files {
		files[i].name = strings.TrimPrefix(files[i].name, root)
	}
	return files, err
}

// rootOf returns what LIST puts before the paths of an export, or "" if none of the files is a manifest.
func rootOf(files []stagedFile) string {
	shortest := ""
	for _, file := range files {
		own := manifest.Folder + path.Base(file.name)
		root, inFolder := strings.CutSuffix(file.name, own)
		isManifest := inFolder && strings.HasSuffix(root, "/") && manifest.NumberOf(own) > 0
		if isManifest && (shortest == "" || len(root) < len(shortest)) {
			shortest = root
		}
	}
	return shortest
}

func pathsOf(files []stagedFile) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.name)
	}
	return paths
}

// countManifests refuses, before they are loaded, manifests that are too large or that have a gap.
func countManifests(files []stagedFile) (int, error) {
	var total int64
	for _, file := range files {
		if manifest.NumberOf(file.name) == 0 {
			continue
		}
		total += file.size
		if file.size > manifest.MaxSize || total > manifest.MaxTotal {
			return 0, fmt.Errorf("%s cannot be used: %w", file.name, manifest.ErrTooLarge)
		}
	}
	return manifest.CountAmong(pathsOf(files))
}

func (s Stage) loadManifests(ctx context.Context, r *run.Runner, files []stagedFile, into *manifest.Set) error {
	count, err := countManifests(files)
	if err != nil {
		return damageError{err}
	}
	var names []string
	for n := range count {
		names = append(names, manifest.Name(n+1))
	}
	load := stagedLoad{
		columns: sqltext.Columns{{Name: "DOCUMENT", Type: sqltext.Type{Name: "VARIANT"}}},
		values:  "$1",
		folder:  s.at(manifest.Folder),
		files:   names,
		format:  "JSON",
	}
	err = r.Exec(ctx, load.statements(r.Schema)...)
	if snowflake.IsBadData(err) {
		return damageError{err}
	}
	if err != nil {
		return err
	}
	err = r.Read(ctx, func(reader snowflake.Reader) error {
		query := fmt.Sprintf(manifestsQuery, r.Schema.Object(transferTable))
		return reader.Query(ctx, query, func(row snowflake.Row) error { return addManifest(row, into) })
	})
	if err == nil && into.Count != count {
		return damageError{fmt.Errorf("its %d manifest files hold %d manifests", count, into.Count)}
	}
	return err
}

const manifestsQuery = `SELECT TO_JSON(DOCUMENT) FROM %s ORDER BY TRY_TO_NUMBER(DOCUMENT:number::VARCHAR)`

func addManifest(row snowflake.Row, set *manifest.Set) error {
	var text []byte
	if err := row.Scan(&text); err != nil {
		return err
	}
	if err := set.Add(text); err != nil {
		return damageError{err}
	}
	return nil
}
