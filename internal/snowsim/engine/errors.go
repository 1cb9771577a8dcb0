//go:build cgo

package engine

import (
	"context"
	"errors"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

const codeNotFound = 2003

func compileError(code int, state, format string, args ...any) error {
	return result.Errorf(code, state, "SQL compilation error:\n"+format, args...)
}

func unsupported(feature string) error {
	return result.Errorf(2, "0A000", "Unsupported feature '%s'.", feature)
}

// title spells a kind as a sentence starts with it.
func title(kind access.Kind) string { return string(kind[:1]) + strings.ToLower(string(kind[1:])) }

func notFound(o access.Object) error {
	state := "02000"
	if keyOf(o).Kind == access.KindTable {
		state = "42S02"
	}
	return compileError(codeNotFound, state, "%s '%s' does not exist or not authorized.", title(o.Kind), o)
}

// isMissing reports whether err says that o itself does not exist, as IF EXISTS forgives. A missing schema it does not.
func isMissing(err error, o access.Object) bool {
	return err != nil && o.Kind != "" && err.Error() == notFound(o).Error()
}

func cannotOperate() error {
	return compileError(2043, "02000", "Object does not exist, or operation cannot be performed.")
}

func alreadyExists(o access.Object) error {
	return compileError(2002, "42710", "Object '%s' already exists.", o)
}

func wrongKind(found, specified access.Kind) error {
	return compileError(2203, "42809", "Object found is of type '%s', not specified type '%s'.", found, specified)
}

func insufficient(o access.Object) error {
	name := o.Name
	if o.Kind == access.KindAccount {
		name = access.AccountName
	}
	return result.Errorf(3001, "42501", "SQL access control error:\nInsufficient privileges to operate on %s '%s'",
		strings.ToLower(string(o.Kind)), name)
}

func invalidProperty(name string, kind access.Kind) error {
	return compileError(1420, "22023", "invalid property '%s' for '%s'", name, kind)
}

// stopped returns the error for a statement whose context has ended.
func stopped(ctx context.Context, parameters params.Stack) error {
	if errors.Is(context.Cause(ctx), clock.ErrTimeout) {
		return result.Errorf(630, "57014",
			"Statement reached its statement or warehouse timeout of %d second(s) and was canceled.",
			int64(parameters.StatementTimeout().Seconds()))
	}
	return result.Errorf(604, "57014", "SQL execution canceled")
}

// asResultError keeps the promise that a statement fails only with a *result.Error.
func asResultError(err error) *result.Error {
	if known, ok := errors.AsType[*result.Error](err); ok {
		return known
	}
	return result.Errorf(603, "XX000", "SQL execution internal error:\n%v", err)
}
