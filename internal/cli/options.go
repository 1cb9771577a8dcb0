package cli

import (
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/migration"
)

func grouped(group string, options ...option) []option {
	for i := range options {
		options[i].group = group
	}
	return options
}

func outputOptions() []option {
	return grouped(groupCommon,
		option{
			name:     "json",
			usage:    "print one JSON document on stdout, for a failure too",
			variable: true, oneRun: true,
		},
		option{name: "verbose", usage: "print each statement on stderr as it is sent", variable: true, oneRun: true})
}

// accountOptions returns the flags of every command that works on a schema.
func accountOptions() []option {
	return append(grouped(groupConnection,
		option{name: "connection", value: "NAME", usage: "the connection NAME in the Snowflake CLI's files"},
		option{name: "config-file", value: "FILE", usage: "the Snowflake CLI's config FILE"},
		option{name: "account", value: "ID", usage: "the account's ID, or its URL"},
		option{name: "user", value: "NAME", usage: "the user's login NAME"},
		option{name: "role", value: "NAME", usage: "the role's NAME"},
		option{name: "warehouse", value: "NAME", usage: "the NAME of the warehouse for histmig's own statements"},
		option{name: "database", value: "NAME", usage: "the NAME of the archives' database"},
		option{name: "schema", value: "NAME", usage: "the NAME of the archives' schema"},
		option{
			name: "authenticator", value: "METHOD",
			usage: "the sign-in METHOD, such as SNOWFLAKE_JWT or WORKLOAD_IDENTITY",
		},
		option{name: "private-key-file", value: "FILE", usage: "the private key's FILE"},
		option{name: "token-file", value: "FILE", usage: "the FILE that holds a token"},
		option{name: "workload-identity-provider", value: "NAME", usage: "the provider's NAME: OIDC"},
		option{
			name: "oidc-audience", value: "TEXT",
			usage: "the ID token's audience, such as the account's URL (default: snowflakecomputing.com)",
		},
		option{name: "host", value: "HOST", usage: "the HOST, if it does not follow from the account"},
		option{name: "port", value: "PORT", usage: "the PORT"},
		option{name: "protocol", value: "SCHEME", usage: "the SCHEME: https, or http on this machine only"}),
		grouped(groupCommon,
			option{
				name: "settings", value: "FILE",
				usage:    "the settings FILE; by default, any " + defaultFile + " here",
				variable: true, oneRun: true,
			},
			option{name: "env", value: "NAME", usage: "go by the file's [env.NAME]", variable: true, oneRun: true},
			option{name: "dir", value: "DIR", usage: "the DIR of local migrations", variable: true})...)
}

// lockOptions returns the flags of every command that writes.
func lockOptions() []option {
	return []option{
		{name: "dry-run", usage: "print the SQL and write nothing", variable: true, oneRun: true},
		{
			name: "lock-timeout", value: "TIME",
			usage:    "the longest TIME to wait for another process's lock",
			fallback: "15m",
			variable: true,
		},
	}
}

// writingOptions returns the flags of every command that copies rows or changes tasks.
func writingOptions() []option {
	return append(lockOptions(),
		option{
			name: "wait", value: "TIME",
			usage:    "the longest TIME to wait for a task's run (default: its timeout and 5m)",
			variable: true,
		},
		option{
			name: "slice-rows", value: "N",
			usage:    "copy about N rows in one statement",
			fallback: "1000000",
			variable: true,
		})
}

func strictOption() option {
	return option{name: "strict", usage: "exit 3 on a warning too", variable: true}
}

func trackOptions() []option {
	return []option{
		{
			name: "track", value: "NAME",
			usage:    "go by the track NAME: embedded, security, cost or local",
			fallback: string(migration.Embedded),
		},
		{name: "local", usage: "the same as --track local"},
	}
}

// track reads the track that a command addresses, and has the target's looks turn it on.
func (l *line) track(scope *inspect.Scope) migration.Track {
	track := migration.Track(strings.ToLower(l.text("track")))
	switch {
	case l.on("local") && l.has("track") && track != migration.Local:
		l.failf("--local and --track contradict each other\nGive one of them")
	case l.on("local"):
		return migration.Local
	case track.IsOptional() && !slices.Contains(scope.Migrations.Optional(), track):
		l.failf("--track: there is no track %q\nGive embedded, local or one of %s", track, scope.Migrations.Optional())
	}
	scope.Tracks = append(scope.Tracks, track)
	return track
}
