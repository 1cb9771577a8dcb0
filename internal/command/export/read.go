package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Refusal is a fault in the export or the chain that stops a command before it writes.
type Refusal struct{ error }

func refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// folder is what a stage holds.
type folder struct {
	// files are paths from the folder. They are known only once it has a manifest, which shows where it starts.
	files     []string
	manifests []int
	oversized string
}

func (s Stage) listFolder(ctx context.Context, session *snowflake.Session) (f folder, err error) {
	found, err := s.list(ctx, session, manifest.Folder)
	found = slices.DeleteFunc(found, func(file stagedFile) bool {
		return !strings.HasSuffix(path.Dir(file.name), "/"+path.Clean(manifest.Folder)) || manifest.NumberOf(path.Base(file.name)) == 0
	})
	if err != nil || len(found) == 0 {
		return f, err
	}
	nearest := slices.MinFunc(found, func(a, b stagedFile) int { return cmp.Compare(len(a.name), len(b.name)) }).name
	root := strings.TrimSuffix(nearest, manifest.Folder+path.Base(nearest))
	all, err := s.list(ctx, session, "")
	var total int64
	for _, file := range all {
		name := strings.TrimPrefix(file.name, root)
		f.files = append(f.files, name)
		if dir, base := path.Split(name); dir == manifest.Folder && manifest.NumberOf(base) > 0 {
			f.manifests = append(f.manifests, manifest.NumberOf(base))
			if total += file.size; file.size > manifest.MaxSize || total > manifest.MaxTotal {
				f.oversized = cmp.Or(f.oversized, name)
			}
		}
	}
	return f, err
}

// read lists the folder and reads its manifests. It changes nothing that outlives the session.
func (s Stage) read(ctx context.Context, session *snowflake.Session, schema sqltext.Schema) (*manifest.Set, []string, error) {
	set := &manifest.Set{KeepTexts: true}
	f, err := s.listFolder(ctx, session)
	if err != nil || len(f.manifests) == 0 {
		return set, nil, err
	}
	damage := manifest.CheckNumbers(f.manifests)
	if f.oversized != "" {
		damage = fmt.Errorf("%s cannot be used: %w", f.oversized, manifest.ErrTooLarge)
	}
	if damage == nil {
		damage, err = s.loadManifests(ctx, session, schema, set, len(f.manifests))
	}
	switch {
	case errors.Is(damage, chain.ErrNewer):
		return nil, nil, fmt.Errorf("cannot read the export in %s: %w\nUpgrade histmig", s, damage)
	case damage != nil:
		return nil, nil, refusef("the export in %s is damaged: %w\nPut the file back from another copy, or start a new export under another path", s, damage)
	case err != nil:
		return nil, nil, fmt.Errorf("cannot read the manifests in %s: %w%s", s, err, s.accessAdvice(err))
	}
	return set, f.files, nil
}

func (s Stage) loadManifests(ctx context.Context, session *snowflake.Session, schema sqltext.Schema, set *manifest.Set, count int) (damage, err error) {
	var names []string
	for n := range count {
		names = append(names, manifest.Name(n+1))
	}
	columns := sqltext.Columns{{Name: "DOCUMENT", Type: sqltext.Type{Name: "VARIANT"}}}
	for _, statement := range loadSQL(schema, columns, "$1", s.at(manifest.Folder), "JSON", names) {
		if _, err := session.Exec(ctx, statement); snowflake.IsBadData(err) {
			return err, nil
		} else if err != nil {
			return nil, err
		}
	}
	query := fmt.Sprintf("SELECT TO_JSON(DOCUMENT) FROM %s ORDER BY TRY_TO_NUMBER(DOCUMENT:number::VARCHAR)", schema.Object(transferTable))
	err = session.Query(ctx, query, func(row snowflake.Row) error {
		var text []byte
		if err := row.Scan(&text); err != nil {
			return err
		}
		damage = set.Add(text)
		return damage
	})
	if err == nil && set.Count != count {
		damage = fmt.Errorf("its %d manifest files hold %d manifests", count, set.Count)
	}
	return damage, err
}
