//go:build cgo

package scenario_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

// principal is a user or a role.
type principal struct {
	id               int
	isUser           bool
	name             string
	created, dropped time.Time
}

type roleGrant struct {
	grantee, role    *principal
	names            [2]string // as they were at the grant
	created, revoked time.Time
}

// grantViews is one of the ways in which Snowflake's views may show a rename and a drop.
type grantViews struct {
	followRenames bool
	afterDrop     string // the grants are "revoked", or they "leave" the view, or "stay" as they were
}

// directory is a plain model of an account's users, roles and grants.
type directory struct {
	grantViews
	random     *rand.Rand
	now        time.Time
	principals []*principal
	grants     []*roleGrant
}

// The first three principals and their two grants never change, so that no view is ever empty. The user among them
// is given further roles, and is erased at the end.
const fixedPrincipals = 3

func newDirectory(views grantViews, random *rand.Rand, now time.Time) *directory {
	d := &directory{grantViews: views, random: random, now: now}
	user, upper, lower := d.add(true, "ERIN"), d.add(false, "UPPER"), d.add(false, "LOWER")
	d.grant(user, upper)
	d.grant(upper, lower)
	for range 4 {
		d.add(true, d.freeName(true))
		d.add(false, d.freeName(false))
	}
	for range 16 {
		d.grantAny()
	}
	return d
}

func (d *directory) tick() time.Time {
	d.now = d.now.Add(time.Second)
	return d.now
}

func (d *directory) add(isUser bool, name string) *principal {
	p := &principal{id: len(d.principals) + 1, isUser: isUser, name: name, created: d.tick()}
	d.principals = append(d.principals, p)
	return p
}

// freeName prefers those that have been used before.
func (d *directory) freeName(isUser bool) string {
	for n := 0; ; n++ {
		name := fmt.Sprintf("N%d", n)
		isTaken := func(p *principal) bool { return p.isUser == isUser && p.name == name && p.dropped.IsZero() }
		if !slices.ContainsFunc(d.principals, isTaken) {
			return name
		}
	}
}

func (d *directory) pick(fits func(*principal) bool) *principal {
	fitting := slices.DeleteFunc(slices.Clone(d.principals), func(p *principal) bool {
		return !p.dropped.IsZero() || !fits(p)
	})
	return fitting[d.random.IntN(len(fitting))]
}

func (d *directory) pickLoose(isUser bool) *principal {
	return d.pick(func(p *principal) bool { return p.isUser == isUser && p.id > fixedPrincipals })
}

func (d *directory) grant(grantee, role *principal) {
	names := [2]string{grantee.name, role.name}
	d.grants = append(d.grants, &roleGrant{grantee: grantee, role: role, names: names, created: d.tick()})
}

// grantAny makes no cycle: a role is granted only to an older one.
func (d *directory) grantAny() {
	role := d.pickLoose(false)
	d.grant(d.pick(func(p *principal) bool { return p.isUser || p.id < role.id }), role)
}

// change makes one day's changes. Renames have days of their own: no archive could tell whether a grant of the same
// day came before or after.
func (d *directory) change() {
	isUser := d.random.IntN(2) == 0
	switch d.random.IntN(5) {
	case 0, 1: // one takes the name that another has just given up
		for range 2 {
			d.pickLoose(isUser).name = d.freeName(isUser)
		}
		d.pickLoose(!isUser).name = d.freeName(!isUser)
	case 2:
		d.pickLoose(isUser).dropped = d.tick()
		d.add(isUser, d.freeName(isUser))
		d.grantAny()
	default:
		g := d.grants[2+d.random.IntN(len(d.grants)-2)]
		if g.isLive() {
			g.revoked = d.tick()
		}
		d.grantAny()
		d.grantAny()
	}
}

func (g *roleGrant) droppedAt() time.Time {
	if g.grantee.dropped.IsZero() || !g.role.dropped.IsZero() && g.role.dropped.Before(g.grantee.dropped) {
		return g.role.dropped
	}
	return g.grantee.dropped
}

func (g *roleGrant) isLive() bool { return g.revoked.IsZero() && g.droppedAt().IsZero() }

// holders returns a line for each user and each role that they hold now.
func (d *directory) holders() []string {
	held := map[string]bool{}
	var walk func(user, holder *principal)
	walk = func(user, holder *principal) {
		for _, g := range d.grants {
			if g.grantee == holder && g.isLive() {
				held[fmt.Sprintf("%d|%s|%s", user.id, user.name, g.role.name)] = true
				walk(user, g.role)
			}
		}
	}
	for _, p := range d.principals {
		if p.isUser {
			walk(p, p)
		}
	}
	return slices.Sorted(maps.Keys(held))
}

func timeOrNull(t time.Time) string {
	if t.IsZero() {
		return "NULL"
	}
	return sqltext.Timestamp(t)
}

// viewsSQL makes Snowflake's four views show the present.
func (d *directory) viewsSQL() string {
	const (
		users   = "USERS (USER_ID, NAME, CREATED_ON, DELETED_ON)"
		roles   = "ROLES (ROLE_ID, NAME, CREATED_ON, DELETED_ON, ROLE_TYPE)"
		toUsers = "GRANTS_TO_USERS (GRANTEE_NAME, ROLE, CREATED_ON, DELETED_ON)"
		toRoles = "GRANTS_TO_ROLES (GRANTEE_NAME, NAME, CREATED_ON, DELETED_ON, PRIVILEGE, GRANTED_ON, GRANTED_TO)"
	)
	rows := map[string][]string{}
	for _, p := range d.principals {
		row := fmt.Sprintf("(%d, '%s', %s, %s", p.id, p.name, timeOrNull(p.created), timeOrNull(p.dropped))
		if p.isUser {
			rows[users] = append(rows[users], row+")")
		} else {
			rows[roles] = append(rows[roles], row+", 'ROLE')")
		}
	}
	for _, g := range d.grants {
		names, ended := g.names, g.revoked
		if d.followRenames {
			names = [2]string{g.grantee.name, g.role.name}
		}
		if ended.IsZero() && d.afterDrop == "revoked" {
			ended = g.droppedAt()
		}
		row := fmt.Sprintf("('%s', '%s', %s, %s", names[0], names[1], timeOrNull(g.created), timeOrNull(ended))
		switch {
		case d.afterDrop == "leave" && !g.droppedAt().IsZero():
		case g.grantee.isUser:
			rows[toUsers] = append(rows[toUsers], row+")")
		default:
			rows[toRoles] = append(rows[toRoles], row+", 'USAGE', 'ROLE', 'ROLE')")
		}
	}
	var sql strings.Builder
	for view, values := range rows {
		name, _, _ := strings.Cut(view, " ")
		fmt.Fprintf(&sql, "DELETE FROM SNOWFLAKE.ACCOUNT_USAGE.%s; INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.%s VALUES %s;\n",
			name, view, strings.Join(values, ", "))
	}
	return sql.String()
}

func TestRoleHoldersEqualAPlainModelOnEveryDay(t *testing.T) {
	t.Parallel()
	for _, views := range []grantViews{{true, "revoked"}, {true, "leave"}, {false, "stay"}} {
		t.Run(fmt.Sprint(views), func(t *testing.T) {
			t.Parallel()
			r := rig.Prepared(t, "security, monthly", snowsim.Options{}, func(r *rig.Rig) {
				r.Histmig("up", "--with", "security", "--schedule", "0 0 1 * *")
			})
			d := newDirectory(views, rig.Random(t.Name()), r.Now().Add(time.Hour))
			snapshots := []string{"USERS", "ROLES", "GRANTS_TO_USERS", "GRANTS_TO_ROLES"}
			var instants, want []string
			for day := range 12 {
				r.Pass(days.Day)
				r.Script(d.viewsSQL())
				d.random.Shuffle(len(snapshots), reflect.Swapper(snapshots))
				for _, archive := range snapshots {
					r.RunTask("BACKUP_" + archive)
				}
				after := sqltext.Timestamp(r.Now().Add(time.Hour))
				instants = append(instants, fmt.Sprintf("SELECT %d AS N, %s AS T", day, after))
				for _, line := range d.holders() {
					want = append(want, fmt.Sprintf("%d|%s", day, strings.Replace(line, "ERIN", "[erased]", 1)))
				}
				d.now = r.Now().Add(2 * time.Hour)
				d.change()
			}
			r.Histmig("erase", "--user", "ERIN", "--reason", "asked", "--drop-data", "--yes")
			got := r.Rows(`SELECT DISTINCT N, USER_ID, USER_NAME, ROLE FROM ROLE_HOLDERS JOIN (%s)
				ON HELD_FROM <= T AND COALESCE(T < HELD_TO, TRUE)`, strings.Join(instants, " UNION ALL "))
			if extra, lacking := without(got, want), without(want, got); len(extra)+len(lacking) > 0 {
				t.Errorf("as day|id|user|role, ROLE_HOLDERS wrongly has %q, and lacks %q", extra, lacking)
			}
		})
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}
