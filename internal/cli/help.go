package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The groups of commands, in the order of the help.
const (
	groupDeploy  = "Deploy"
	groupLook    = "Look"
	groupCustody = "Keep and forget"
	groupSetUp   = "Set up"
	groupRepair  = "Repair"
)

// The groups of flags that many commands share. Help spells them out only where a command asks for that.
const (
	groupSettings   = "Settings"
	groupConnection = "Connection"
	groupCommon     = "Common"
)

const overview = `histmig keeps Snowflake's login, query, COPY and task history for good.

Usage: histmig COMMAND [ARGUMENT] [FLAGS]

%s
Examples, in working order:
  histmig grants              print the script that an administrator runs once
  histmig up --dry-run        show the SQL
  histmig up                  create, fill and start the archives
  histmig status --check      fail if an archive has stalled
  histmig verify --seal       show that nothing is missing, and record it

For more: histmig COMMAND --help, histmig help connection, histmig --version
Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 3 looked and found a problem.
`

func appHelp() string {
	var b strings.Builder
	for _, group := range []string{groupDeploy, groupLook, groupCustody, groupSetUp, groupRepair} {
		heading := group + "\n"
		for _, c := range commands() {
			if c.group == group {
				fmt.Fprintf(&b, "%s  %-12s%s\n", heading, c.name, c.summary)
				heading = ""
			}
		}
	}
	return fmt.Sprintf(overview, b.String())
}

// connectionTopic is a page of help, and no command.
func connectionTopic() command {
	return command{
		name: "connection", summary: "the flags of every command that works on a schema",
		description: `The connection comes from these flags, the Snowflake CLI's files and SNOWFLAKE_* variables.
Each of its flags has such a variable. A secret has only a variable, or a file.`,
		options: accountOptions(), shows: []string{groupConnection, groupCommon},
	}
}

func (c command) help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\n", strings.TrimSpace("histmig "+c.name+" "+c.arguments), c.summary)
	for line := range strings.SplitSeq(c.description, "\n") {
		if line != "" {
			b.WriteString("  " + line)
		}
		b.WriteString("\n")
	}
	for _, group := range []string{"", groupSettings, groupConnection, groupCommon} {
		b.WriteString(c.groupHelp(group))
	}
	var common []string
	for _, o := range c.allOptions() {
		if o.group == groupCommon && !c.spellsOut(o) {
			common = append(common, "--"+o.name)
		}
	}
	if len(common) > 0 {
		fmt.Fprintf(&b, "\nFor %s and the connection, see: histmig help connection\n", strings.Join(common, ", "))
	}
	return b.String()
}

func (c command) spellsOut(o option) bool {
	return o.group == "" || slices.Contains(c.shows, o.group) || slices.Contains(c.shows, o.name)
}

// groupHelp is empty if the command spells out no flag of the group.
func (c command) groupHelp(group string) string {
	var lines strings.Builder
	for _, o := range c.allOptions() {
		if o.group == group && c.spellsOut(o) {
			fmt.Fprintf(&lines, "  %-26s %s\n", strings.TrimSpace("--"+o.name+" "+o.value), o.help())
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\n" + cmp.Or(group, "Flags") + "\n" + lines.String()
}

func (o option) help() string {
	text := o.usage
	if o.fallback != "" {
		text += " (default: " + o.fallback + ")"
	}
	if o.variable && o.group != groupSettings {
		text += " [$" + variableOf(o.name) + "]"
	}
	return text
}
