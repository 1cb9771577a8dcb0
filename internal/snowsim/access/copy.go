package access

import (
	"maps"
	"slices"
	"time"
)

// Copy returns a directory with the same users, roles and grants, which reads the time from now.
func (d *Directory) Copy(now func() time.Time) *Directory {
	d.mu.RLock()
	defer d.mu.RUnlock()
	users := map[string]*user{}
	for name, u := range d.users {
		users[name] = &user{User: u.User, tokens: slices.Clone(u.tokens)}
	}
	return &Directory{
		Account:     d.Account,
		now:         now,
		users:       users,
		roles:       maps.Clone(d.roles),
		grants:      slices.Clone(d.grants),
		futures:     slices.Clone(d.futures),
		inheritable: slices.Clone(d.inheritable),
	}
}
