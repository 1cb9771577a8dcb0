package connect

import (
	"maps"
	"slices"
	"strings"
)

// connField is a connection setting, by its key in the Snowflake CLI's files.
type connField string

const (
	connAccount       connField = "account"
	connRegion        connField = "region"
	connUser          connField = "user"
	connHost          connField = "host"
	connPort          connField = "port"
	connProtocol      connField = "protocol"
	connRole          connField = "role"
	connWarehouse     connField = "warehouse"
	connDatabase      connField = "database"
	connSchema        connField = "schema"
	connAuthenticator connField = "authenticator"
	connPassword      connField = "password"
	connKeyFile       connField = "private_key_file"
	connKeyText       connField = "private_key_raw"
	connPassphrase    connField = "private_key_passphrase"
	connToken         connField = "token"
	connTokenFile     connField = "token_file_path"
	connProvider      connField = "workload_identity_provider"
	connAudience      connField = "oidc_audience"
)

// spellings lists the keys of each field, the field's own first.
var spellings = [][]connField{
	{connAccount},
	{connRegion},
	{connUser},
	{connHost},
	{connPort},
	{connProtocol},
	{connRole},
	{connWarehouse},
	{connDatabase},
	{connSchema},
	{connAuthenticator},
	{connPassword},
	{connToken},
	{connProvider},
	{connAudience},
	{connTokenFile, "token_file"},
	{connKeyFile, "private_key_path"},
	{connKeyText, "private_key"},
	{connPassphrase, "private_key_file_pwd"},
}

// fieldOf returns the field that a key of a file stands for.
func fieldOf(key string) (connField, bool) {
	spelling := connField(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_"))
	for _, keys := range spellings {
		if slices.Contains(keys, spelling) {
			return keys[0], true
		}
	}
	return "", false
}

// connValue is a setting's text, and for messages the flag, variable or file that gave it.
type connValue struct{ text, origin string }

// connValues holds the fields that are set.
type connValues map[connField]connValue

// collect asks a source for every key.
func collect(source func(key string) (text, origin string)) connValues {
	v := connValues{}
	for _, keys := range spellings {
		for _, key := range keys {
			text, origin := source(string(key))
			v.add(keys[0], text, origin)
		}
	}
	return v
}

// has reports whether any of the fields is set.
func (v connValues) has(fields ...connField) bool {
	return slices.ContainsFunc(fields, func(field connField) bool { return v[field].text != "" })
}

// add sets a field, unless it is set already or text is blank.
func (v connValues) add(field connField, text, origin string) {
	trimmed := strings.TrimSpace(text)
	switch {
	case v.has(field) || trimmed == "":
	case field == connPassword || field == connPassphrase: // a space may be part of it
		v[field] = connValue{strings.TrimRight(text, "\r\n"), origin}
	default:
		v[field] = connValue{trimmed, origin}
	}
}

// fillFrom takes from a weaker source what is not yet set. A secret and its file count as one setting.
func (v connValues) fillFrom(weaker connValues) {
	weaker = maps.Clone(weaker)
	for _, pair := range [][]connField{{connKeyText, connKeyFile}, {connToken, connTokenFile}} {
		if v.has(pair...) {
			delete(weaker, pair[0])
			delete(weaker, pair[1])
		}
	}
	for field, value := range weaker {
		v.add(field, value.text, value.origin)
	}
}
