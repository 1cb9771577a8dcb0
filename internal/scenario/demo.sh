#!/bin/sh
# The story of make demo, which runs this inside snowsim. It stops at the first step that goes otherwise.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

say() { printf '\n# %s\n' "$1"; }

fail() {
	cat output
	echo "The demo failed: $1" >&2
	exit 1
}

# run CODE PATTERN COMMAND... shows the command and the lines of its output that match. It must exit with that code.
run() {
	want=$1 pattern=$2
	shift 2
	printf '$'
	for word; do
		case $word in
		*' '*) printf ' "%s"' "$word" ;;
		*) printf ' %s' "$word" ;;
		esac
	done
	echo
	code=0
	"$@" >output 2>&1 || code=$?
	[ "$code" -eq "$want" ] || fail "that exited $code, not $want."
	[ -z "$pattern" ] || grep -E "$pattern" output || fail "that printed nothing like $pattern"
	[ "$code" -eq 0 ] || echo "(exit code $code)"
}

view=SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY

echo "This is the real histmig, on snowsim: a local stand-in for Snowflake, with a year of sample history."
echo "Only the main lines of each command's output are shown."

say "One command copies the year that Snowflake keeps, and starts the tasks."
run 0 '^ARCHIVE  |^(LOGIN|QUERY|COPY|TASK)_HISTORY  |keeps the history|by themselves' histmig up --with security

say "While nobody is there, Snowflake drops a column and adds another. Ann signs in, and five days pass."
run 0 '' snowsim sql "ALTER TABLE $view DROP COLUMN REPORTED_CLIENT_VERSION"
run 0 '' snowsim sql "ALTER TABLE $view ADD COLUMN RISK NUMBER"
run 0 '' snowsim sql "INSERT INTO $view (EVENT_ID, EVENT_TIMESTAMP, USER_NAME, RISK)
    SELECT 1, CURRENT_TIMESTAMP(), 'ANN', 97"
run 0 '' snowsim advance 5d

say "The task went on. The old values are still there, and the new one is kept too."
run 0 . snowsim sql "SELECT USER_NAME, REPORTED_CLIENT_VERSION, TO_JSON(HISTMIG_EXTRA) AS HISTMIG_EXTRA
    FROM LOGIN_HISTORY ORDER BY EVENT_TIMESTAMP DESC LIMIT 2"
grep -q '^ANN .*"RISK":97' output || fail "the archive lacks Ann's login."
run 0 '^Healthy' histmig status --check

say "Did loads and tasks meet their objective? In one month they did not."
run 3 '^(Loads|Tasks) |^histmig: ' histmig report --objective 99.5

say "An auditor asks who has held ACCOUNTADMIN."
run 0 . snowsim sql "SELECT USER_NAME, THROUGH, HELD_FROM::DATE AS SINCE, HELD_TO::DATE AS UNTIL
    FROM ROLE_HOLDERS WHERE ROLE = 'ACCOUNTADMIN' ORDER BY HELD_FROM"

say "The days are sealed. Then somebody changes a login, and the audit finds it."
run 0 ': sealed ' histmig verify LOGIN_HISTORY --from 2027-01-01 --seal
run 0 '' snowsim sql "UPDATE LOGIN_HISTORY SET USER_NAME = 'SOMEONE_ELSE'
    WHERE EVENT_ID = (SELECT MAX(EVENT_ID) FROM LOGIN_HISTORY WHERE EVENT_TIMESTAMP < '2027-01-05')"
run 3 '^histmig: .*not intact' histmig verify LOGIN_HISTORY --from 2027-01-01
