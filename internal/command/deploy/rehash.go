package deploy

import (
	"context"
	"fmt"

	"histmig/internal/account/archive"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Of the view's rows at times that the table has too: how many there are, and how many of their hashes it has.
const sharedHashesQuery = `SELECT COUNT(*), COUNT(kept.%[1]s)
FROM (SELECT %[3]s, %[4]s FROM %[5]s) AS fresh
LEFT JOIN (SELECT DISTINCT %[1]s FROM %[6]s) AS kept ON kept.%[1]s = fresh.%[1]s
WHERE fresh.%[2]s IN (SELECT %[2]s FROM %[6]s)`

// refuseOtherHash fails if a rollback has kept the archive's table, and the hash that is declared now finds none of its
// rows again. The load would copy them all a second time.
func (p *Plan) refuseOtherHash(ctx context.Context, s snowflake.Reader, j *job, view sqltext.Columns) error {
	c := archive.NewCopy(j.copy.Archive, p.state.Schema, view, j.chosen)
	kept := p.state.Archives[c.Name].Table
	if c.Mode != migration.Append || len(c.Hash) == 0 || c.Check() != nil {
		return nil
	}
	selected := map[sqltext.Ident]string{}
	for _, field := range c.Fields {
		if _, isKept := kept.Find(field.Name); isKept {
			selected[field.Name] = field.Selected()
		}
	}
	key, time := selected[c.Key[0]], selected[c.Time]
	if key == "" || time == "" {
		return nil
	}
	var shown, found int64
	query := fmt.Sprintf(sharedHashesQuery, c.Key[0], c.Time, key, time, c.Source, c.Table)
	if err := s.QueryRow(ctx, query, &shown, &found); err != nil {
		return fmt.Errorf("cannot compare the hashes in %s with %s: %w", c.Table, c.Source, err)
	}
	if shown == 0 || found > 0 {
		return nil
	}
	return fmt.Errorf("%s: the rows that %s has kept were not hashed from %s, so each would be copied again\n"+
		"Put histmig:hash back as it was. For another key, copy the pair and give the second archive another name",
		p.declaring(c.Name).Up.Name, c.Table, sqltext.JoinIdents(c.Hash, ", "))
}
