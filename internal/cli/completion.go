package cli

import (
	"fmt"
	"strings"
)

func completionCommand() command {
	return command{
		name: "completion", group: groupSetUp, arguments: "SHELL",
		summary: "print the completion script for bash, zsh or fish",
		description: `source <(histmig completion bash)     in ~/.bashrc
source <(histmig completion zsh)      in ~/.zshrc
histmig completion fish | source      in config.fish`,
		run: runCompletion,
	}
}

type completion struct {
	Script string `json:"script"`
}

// The scripts hold the words themselves. urfave/cli's own run the half-typed line with a flag added, which is
// too near to running "histmig down".
const bashCompletion = `_histmig() {
  local word words="%s"
  for word in "${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    case "$word" in
%s    esac
  done
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _histmig histmig
`

func runCompletion(in *invocation) (output, error) {
	var result completion
	shell := in.context.Args().First()
	switch shell {
	case "bash":
		result.Script = bashScript()
	case "zsh":
		result.Script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + bashScript()
	case "fish":
		result.Script = fishScript()
	default:
		in.failf("there is no completion for %q\nGive bash, zsh or fish", shell)
	}
	if err := in.settle(); err != nil {
		return output{}, err
	}
	return present(&result, nil, func(c *completion) string { return c.Script })
}

func bashScript() string {
	var names []string
	var cases strings.Builder
	for _, c := range commands() {
		var flags []string
		for _, o := range c.allOptions() {
			flags = append(flags, "--"+o.name)
		}
		names = append(names, c.name)
		fmt.Fprintf(&cases, "      %s) words=\"%s --help\"; break ;;\n", c.name, strings.Join(flags, " "))
	}
	return fmt.Sprintf(bashCompletion, strings.Join(names, " ")+" --help --version", cases.String())
}

func fishScript() string {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	var b strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&b, "complete -c histmig -f -n __fish_use_subcommand -a %s -d '%s'\n", c.name, quote(c.summary))
		for _, o := range c.allOptions() {
			takesValue := ""
			if o.value != "" {
				takesValue = " -r"
			}
			fmt.Fprintf(&b, "complete -c histmig -n '__fish_seen_subcommand_from %s' -l %s%s -d '%s'\n",
				c.name, o.name, takesValue, quote(o.usage))
		}
	}
	return b.String()
}
