package snowflake

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake"
)

// Error is a statement's failure as Snowflake reported it.
type Error struct {
	Code    int
	State   string // the SQLSTATE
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
	codeChunkRefused   = gosnowflake.ErrFailedToGetChunk
	codeStorageDenied  = 100089
	codeSessionGone    = 390111
	codeSessionExpired = 390112
	codeTokenExpired   = 390114
)

func fromDriver(err error) error {
	var reported *gosnowflake.SnowflakeError
	if !errors.As(err, &reported) {
		return err
	}
	if reported.Number == gosnowflake.ErrFailedToPostQuery {
		message := fmt.Sprintf("the request was refused with HTTP %v", reported.MessageArgs[0])
		refused := &Error{Code: reported.Number, Message: message}
		return fmt.Errorf("%w\nCheck Snowflake's network policy, and any proxy on the way", refused)
	}
	message := reported.Message
	if len(reported.MessageArgs) > 0 {
		message = fmt.Sprintf(message, reported.MessageArgs...)
	}
	return &Error{Code: reported.Number, State: reported.SQLState, QueryID: reported.QueryID, Message: OneLine(message)}
}

// OneLine joins the lines of one of Snowflake's messages, so that a line break in an error always starts advice.
func OneLine(message string) string { return strings.Join(strings.Fields(message), " ") }

func hasCode(err error, codes ...int) bool {
	reported, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, reported.Code)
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

// isTransient reports that the same statement may well succeed if it is sent again. An outage is not among these
// errors: the driver has waited for its end already.
func isTransient(err error) bool {
	return isSessionGone(err) || isCutShort(err) || hasCode(err, codeInternal, codeLockTimeout)
}

// isCutShort reports that the connection broke in the middle of a reply, which the driver does not retry.
func isCutShort(err error) bool {
	broke := errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(net.Error))
	return broke && !errors.As(err, new(*url.Error))
}

func cutShortError(err error) error {
	return fmt.Errorf("the reply from Snowflake broke off %d times: %w\n"+
		"The statement may have run. Check any proxy on the way, and run the same command again", attempts, err)
}

type httpStatusError int

func (s httpStatusError) Error() string { return fmt.Sprintf("HTTP %d", int(s)) }

// gaveUp matches the error of the driver's own retries, which has no type and no code.
var gaveUp = regexp.MustCompile(`^timeout after .* HTTP Status: (\d+)\. Hanging\?$`)

// statusOf returns the HTTP status that err stands for, or 0.
func statusOf(err error) httpStatusError {
	for ; err != nil; err = errors.Unwrap(err) {
		if status, ok := err.(httpStatusError); ok { //nolint:errorlint // this loop unwraps
			return status
		}
		match := gaveUp.FindStringSubmatch(err.Error())
		if match != nil {
			status, _ := strconv.Atoi(match[1])
			return httpStatusError(status)
		}
	}
	return 0
}

// isOutage reports that a server could not be reached, or said that it is unavailable.
func isOutage(err error) bool {
	status := statusOf(err)
	unavailable := status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	untrusted := errors.As(err, new(*tls.CertificateVerificationError))
	networkFailed := errors.As(err, new(net.Error)) && !untrusted
	return unavailable || networkFailed || errors.Is(err, errLoginUnreached)
}

// outageError words an outage without the driver's long URL.
func outageError(err error) error {
	status := statusOf(err)
	if status != 0 {
		err = status
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return fmt.Errorf("gave up after Snowflake was unavailable for over a minute: %w\n"+
		"The statement may have run. When Snowflake is back, run the same command again", err)
}

// IsBadData reports that a statement failed on a value or a file that it read. Those codes are 100000 and up.
func IsBadData(err error) bool {
	reported, ok := errors.AsType[*Error](err)
	return ok && reported.Code/1000 == 100 && !IsStorageDenied(err)
}

// IsStorageDenied reports that the bucket behind a stage has refused Snowflake. Its code is among those of bad data.
func IsStorageDenied(err error) bool {
	const stateNoPrivilege = "42501"
	reported, ok := errors.AsType[*Error](err)
	return ok && (reported.Code == codeStorageDenied || reported.Code/1000 == 100 && reported.State == stateNoPrivilege)
}
