package connect

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"histmig/internal/snowflake"
)

var accountIdentifier = regexp.MustCompile(`^[A-Za-z0-9][\w-]*(\.[\w-]+)*$`)

const accountAdvice = "Write it as ORGANIZATION-ACCOUNT or LOCATOR.REGION.CLOUD, " +
	"or paste the account's snowflakecomputing.com URL"

// address fills in the Login's account, host, port and protocol.
func (v connValues) address(login *snowflake.Login) error {
	account, host, err := v.account()
	if err != nil {
		return err
	}
	server := &url.URL{Host: host}
	if v.has(connHost) {
		server = parseServer(v[connHost].text)
		if server == nil {
			return fmt.Errorf("%s is not a host name\n"+
				"Give a name such as ORGANIZATION-ACCOUNT.snowflakecomputing.com, or leave it out", v[connHost].origin)
		}
	}
	login.Account = account
	login.Host = strings.ToLower(server.Hostname())
	if strings.Contains(login.Host, ":") {
		login.Host = "[" + login.Host + "]"
	}

	login.Port, err = strconv.Atoi(cmp.Or(v[connPort].text, server.Port(), "443"))
	if err != nil || login.Port < 1 || login.Port > 65535 {
		return fmt.Errorf("%s gives no valid port\n"+
			"Give a number from 1 to 65535, or leave it out for 443", cmp.Or(v[connPort].origin, v[connHost].origin))
	}

	login.Protocol = strings.ToLower(cmp.Or(v[connProtocol].text, server.Scheme, "https"))
	origin := cmp.Or(v[connProtocol].origin, v[connHost].origin)
	switch {
	case login.Protocol != "https" && login.Protocol != "http":
		return fmt.Errorf("%s gives a protocol other than https and http\nLeave it out for https", origin)
	case login.Protocol == "http" && !snowflake.IsLoopback(login.Host):
		return fmt.Errorf("%s asks for http, which would send credentials to %s unencrypted\n"+
			"Use https; http is for this machine only", origin, login.Host)
	}
	return nil
}

// account returns the account's bare name, which sign-in wants, and its host, which keeps region and cloud.
func (v connValues) account() (name, host string, err error) {
	if !v.has(connAccount) {
		return "", "", errors.New("no Snowflake account is set\n" +
			"Pass --account, set SNOWFLAKE_ACCOUNT, or pick a connection of the Snowflake CLI with --connection")
	}
	given := v[connAccount]
	server := parseServer(given.text)
	if server == nil || !accountIdentifier.MatchString(server.Hostname()) {
		return "", "", fmt.Errorf("%s is not an account identifier\n%s", given.origin, accountAdvice)
	}
	identifier := server.Hostname()
	host = strings.ToLower(identifier)
	name, suffix, _ := strings.Cut(identifier, ".")
	suffix = strings.ToLower(cmp.Or(suffix, v[connRegion].text))
	switch {
	case strings.HasSuffix(host, ".snowflakecomputing.com"), strings.HasSuffix(host, ".snowflakecomputing.cn"):
		return name, host, nil
	case server.Scheme != "" || server.Path != "" || strings.HasSuffix(host, ".com"):
		return "", "", fmt.Errorf("%s is an address, but not an account's own\n%s", given.origin, accountAdvice)
	case suffix == "":
		return name, host + ".snowflakecomputing.com", nil
	case !accountIdentifier.MatchString(suffix):
		return "", "", fmt.Errorf("%s is not a region\n"+
			"Leave it out, and give the whole account identifier", v[connRegion].origin)
	case !strings.ContainsAny(suffix, "-.") && suffix != "privatelink" && suffix != "global":
		// Every region has a hyphen or a cloud, so this is ORGANIZATION.ACCOUNT, the form that SQL uses.
		return "", "", fmt.Errorf("%s has a dot where a connection needs a hyphen\n%s", given.origin, accountAdvice)
	case strings.HasPrefix(suffix, "cn-"):
		return name, name + "." + suffix + ".snowflakecomputing.cn", nil
	default:
		return name, name + "." + suffix + ".snowflakecomputing.com", nil
	}
}

// parseServer reads a host, a host and port, or a URL. It returns nil for anything else.
func parseServer(text string) *url.URL {
	address, err := netip.ParseAddr(text)
	if err == nil && address.Is6() {
		text = "[" + text + "]"
	}
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	server, err := url.Parse(text)
	if err != nil || server.Hostname() == "" || server.User != nil {
		return nil
	}
	return server
}
