package chain

import (
	"slices"
	"strings"
	"time"

	"histmig/internal/audit/digest"
)

// Whom is what an erasure stands for from then on: a query, or a user. An entry is exported and can never be erased, so
// it holds no name, only what lets histmig know one again.
type Whom struct {
	Query string `json:"query,omitempty"`
	// UserID and Created are as in USERS. They are zero if that did not know the user.
	UserID  int64     `json:"user_id,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Salt    string    `json:"salt,omitempty"`
	Names   []Name    `json:"names,omitempty"`
	// At is when the user's erasure was ordered. It covers nothing that happened later.
	At time.Time `json:"at,omitzero"`
}

// Name is one of a user's names, for the time in which it was theirs.
type Name struct {
	Hash digest.Hash `json:"hash"`
	// Exact is set if another user had the name in another letter case.
	Exact bool      `json:"exact,omitempty"`
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until"`
}

// HashName returns the SHA-256 of the salt and then the name, which is in upper case unless it is exact.
func (w Whom) HashName(name string, exact bool) digest.Hash {
	if !exact {
		name = strings.ToUpper(name)
	}
	return digest.Of([]byte(w.Salt + name))
}

// Called returns the times in which the user had a name.
func (w Whom) Called(name string) []Name {
	isOther := func(n Name) bool { return n.Hash != w.HashName(name, n.Exact) }
	return slices.DeleteFunc(slices.Clone(w.Names), isOther)
}

// Erased returns the erasures that stand, oldest first.
func (c Chain) Erased() []Whom {
	var all []Whom
	for _, link := range c {
		if link.Kind == Erase && link.Whom != nil {
			all = append(all, *link.Whom)
		}
	}
	return all
}

// LastErasure returns the sequence of the last entry that erases, or 0.
func (c Chain) LastErasure() int64 {
	for _, link := range slices.Backward(c) {
		if link.Kind == Erase {
			return link.Sequence
		}
	}
	return 0
}
