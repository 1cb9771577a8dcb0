package snowflake

import (
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/snowflakedb/gosnowflake"
)

// Error is a statement's failure as Snowflake reported it.
type Error struct {
	Code    int
	QueryID string
	Message string
}

func (e *Error) Error() string {
	if e.QueryID == "" {
		return fmt.Sprintf("%s (error %06d)", e.Message, e.Code)
	}
	return fmt.Sprintf("%s (error %06d, query %s)", e.Message, e.Code, e.QueryID)
}

const (
	codeInternal       = 603
	codeLockTimeout    = 625
	codeAlreadyExists  = 2002
	codeNotFound       = 2003
	codeCannotPerform  = 2043
	codeNoPrivilege    = 3001
	codeOthersObject   = 3041
	codeSessionGone    = 390111
	codeSessionExpired = 390112
	codeTokenExpired   = 390114
)

func fromDriver(err error) error {
	var reported *gosnowflake.SnowflakeError
	if !errors.As(err, &reported) {
		return err
	}
	message := reported.Message
	if len(reported.MessageArgs) > 0 {
		message = fmt.Sprintf(message, reported.MessageArgs...)
	}
	return &Error{Code: reported.Number, QueryID: reported.QueryID, Message: OneLine(message)}
}

// OneLine joins the lines of one of Snowflake's messages, so that a line break in an error always starts advice.
func OneLine(message string) string { return strings.Join(strings.Fields(message), " ") }

func hasCode(err error, codes ...int) bool {
	var reported *Error
	if !errors.As(err, &reported) {
		return false
	}
	for _, code := range codes {
		if reported.Code == code {
			return true
		}
	}
	return false
}

// IsHidden reports that an object does not exist or that the role may not use it. Snowflake does not say which.
func IsHidden(err error) bool {
	return hasCode(err, codeNotFound, codeCannotPerform, codeNoPrivilege, codeOthersObject)
}

// IsOthersObject reports that a CREATE found its name taken by an object that the role cannot see.
func IsOthersObject(err error) bool { return hasCode(err, codeOthersObject) }

// IsAlreadyExists reports that a CREATE found its name taken.
func IsAlreadyExists(err error) bool { return hasCode(err, codeAlreadyExists) }

func isSessionGone(err error) bool {
	return hasCode(err, codeSessionGone, codeSessionExpired, codeTokenExpired)
}

// isTransient reports that the same statement may well succeed if it is sent again.
func isTransient(err error) bool {
	var network net.Error
	return errors.As(err, &network) || isSessionGone(err) ||
		hasCode(err, codeInternal, codeLockTimeout, gosnowflake.ErrCodeServiceUnavailable, gosnowflake.ErrFailedToPostQuery)
}
