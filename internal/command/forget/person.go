package forget

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/erasure"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// person is the one whom a name stands for.
type person struct {
	user // zero if USERS does not know them
	// tenures are all their names.
	tenures []tenure
	// unclaimed counts the rows with the given name from times when no known user had it, unless those are theirs.
	unclaimed int64
}

// identify finds the one person who has had a name, and fails if there are several.
func (e *eraser) identify(ctx context.Context, r *run.Runner) (person, error) {
	versions, err := e.readUsers(ctx, r)
	if err != nil {
		return person{}, err
	}
	e.tenures = tenuresOf(versions, e.until())
	held := slices.Concat(e.erasedHolders(), filter(e.tenures, func(t tenure) bool { return e.whom.isCalled(t.name) }))
	unknown := e.unknownHolder(held)
	var unclaimed int64
	if len(held) > 0 {
		unclaimed, err = e.count(ctx, r, filter(e.archives, isEvents), e.orderFor(unknown))
		if err != nil {
			return person{}, err
		}
	}
	var candidates []user
	for _, t := range held {
		if !slices.Contains(candidates, t.user) {
			candidates = append(candidates, t.user)
		}
	}
	if unclaimed > 0 || len(held) == 0 || e.whom.UserID != nil && *e.whom.UserID == 0 {
		candidates = append(candidates, unknown.user)
	}
	chosen := filter(candidates, func(u user) bool { return e.whom.UserID == nil || u.id == *e.whom.UserID })
	switch {
	case len(chosen) != 1:
		return person{}, e.whichError(len(chosen), held, unclaimed)
	case chosen[0] == unknown.user:
		return unknown, nil
	}
	own := filter(e.tenures, func(t tenure) bool { return t.user == chosen[0] })
	return person{user: chosen[0], tenures: own, unclaimed: unclaimed}, nil
}

func isEvents(a *erasure.Archive) bool { return a.Mode != migration.Snapshot }

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// until returns the end of what an order covers: just after the present, since a tenure leaves its end out.
func (e *eraser) until() time.Time {
	return e.state.Now.UTC().Truncate(time.Millisecond).Add(time.Millisecond)
}

// erasedHolders returns the users whom the chain knows by the name. USERS no longer does, once they are erased.
func (e *eraser) erasedHolders() []tenure {
	var held []tenure
	for _, order := range e.chain.Erased() {
		for _, spelling := range e.whom.spellings() {
			for _, name := range order.Called(spelling) {
				u := user{id: order.UserID, created: order.Created}
				held = append(held, tenure{user: u, name: migration.Erased, from: name.From, until: name.Until})
			}
		}
	}
	return filter(held, func(t tenure) bool { return t.id != 0 })
}

// unknownHolder returns whoever had the name when none of its known holders did.
func (e *eraser) unknownHolder(held []tenure) person {
	var unknown person
	for _, gap := range gapsIn(held, e.until()) {
		for _, spelling := range e.whom.spellings() {
			gap.name = spelling
			unknown.tenures = append(unknown.tenures, gap)
		}
	}
	return unknown
}

// orderFor returns the person as the chain will know them. Its salt follows from the chain, so that the hashes are in
// no table of known ones, and a preview has those of the run.
func (e *eraser) orderFor(p person) chain.Whom {
	salt := digest.Of([]byte(e.state.Account + e.state.Schema.String() + e.chain.Head().Hash.String()))
	order := chain.Whom{UserID: p.id, Created: p.created, Salt: salt.String()[:16], At: e.until()}
	for _, own := range filter(p.tenures, func(t tenure) bool { return t.from.Before(t.until) }) {
		exact := p.id != 0 && slices.ContainsFunc(e.tenures, func(t tenure) bool {
			return t.user != own.user && t.name != own.name && sameLetters(t.name, own.name)
		})
		hash := order.HashName(own.name, exact)
		order.Names = append(order.Names, chain.Name{Hash: hash, Exact: exact, From: own.from, Until: own.until})
	}
	return order
}

func (e *eraser) whichError(chosen int, held []tenure, unclaimed int64) error {
	if len(held) == 0 {
		return errors.New("USERS knows nobody of that name, so nothing was erased\n" +
			"Check the spelling. To go by the name alone, leave out --user-id")
	}
	cause := "more than one person has had that name"
	if chosen == 0 {
		cause = fmt.Sprintf("user %d has not had that name", *e.whom.UserID)
	}
	var lines []string
	for _, t := range held {
		lines = append(lines, fmt.Sprintf("  --user-id %d: %s", t.id, e.describe(t)))
	}
	if unclaimed > 0 {
		lines = append(lines, "  --user-id 0: someone whom USERS does not know, with "+
			terminal.Plural(unclaimed, "row")+" from other times")
	}
	return fmt.Errorf("%s, so nothing was erased\nChoose one:\n%s", cause, strings.Join(lines, "\n"))
}

func (e *eraser) describe(t tenure) string {
	const minutes = "2006-01-02 15:04"
	text := terminal.Inline(t.name)
	if !t.from.IsZero() {
		text += " from " + t.from.Format(minutes)
	}
	if t.until.Equal(e.until()) {
		return text + " until now"
	}
	return text + " until " + t.until.Format(minutes) + " UTC"
}

const (
	archivedUsersSQL = `SELECT USER_ID, CREATED_ON, NAME, DELETED_ON, HISTMIG_SEEN_AT, COALESCE(HISTMIG_GONE, FALSE)
FROM %s
WHERE USER_ID IS NOT NULL AND HISTMIG_SEEN_AT IS NOT NULL`
	presentUsersSQL = `SELECT USER_ID, CREATED_ON, NAME, DELETED_ON, CURRENT_TIMESTAMP(), FALSE
FROM %s
WHERE USER_ID IS NOT NULL`
)

// readUsers returns the archived versions of the users, and how Snowflake's view shows them now. Either may be missing.
func (e *eraser) readUsers(ctx context.Context, r *run.Runner) ([]version, error) {
	var versions []version
	add := func(row snowflake.Row) error {
		var v version
		var name sql.NullString
		var created, deleted sql.NullTime
		err := row.Scan(&v.id, &created, &name, &deleted, &v.seen, &v.gone)
		v.name = name.String
		v.created = created.Time.UTC()
		v.deleted = deleted.Time.UTC()
		v.seen = earlier(v.seen.UTC(), e.until())
		versions = append(versions, v)
		return err
	}
	err := r.Read(ctx, func(s snowflake.Reader) error {
		for _, a := range filter(e.archives, isUsers) {
			if err := s.Query(ctx, fmt.Sprintf(archivedUsersSQL, a.Table), add); err != nil {
				return fmt.Errorf("cannot read %s: %w", a.Table, err)
			}
		}
		if e.isRestored() {
			return nil
		}
		err := s.Query(ctx, fmt.Sprintf(presentUsersSQL, erasuresql.UsersView()), add)
		if err != nil && !snowflake.IsHidden(err) {
			return fmt.Errorf("cannot read %s: %w", erasuresql.UsersView(), err)
		}
		return nil
	})
	return versions, err
}

func isUsers(a *erasure.Archive) bool { return a.Name == "USERS" && a.Source == erasuresql.UsersView() }
