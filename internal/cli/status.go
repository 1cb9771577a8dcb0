package cli

import (
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/command/status"
	"histmig/internal/settings"
)

func statusCommand() command {
	return command{
		name: "status", group: groupLook,
		summary: "show the version, the archives and their tasks",
		description: `histmig status           show them; exits 0 whatever it finds
histmig status --check   also compare each archive with its view, and exit 3 on a problem

It writes nothing and takes no lock.`,
		options: append([]option{
			{name: "check", usage: "exit 3 if an archive has stalled or is about to lose something"},
			strictOption(),
		}, accountOptions()...),
		run: inSchema(runStatus),
	}
}

func runStatus(in *invocation, r *run.Runner) (output, error) {
	check := in.on("check") || in.context.Bool("strict")
	file := in.asked
	if in.lacksEnvironment() {
		file = settings.Overrides{}
		in.progress.Warnf("no environment is chosen, so %s is not compared with the account\n"+
			"Give --env or HISTMIG_ENV: %s", in.filePath, strings.Join(in.envs, ", "))
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := status.Read(in.ctx, r, file, check)
	if err != nil {
		return output{}, err
	}
	if verdict := result.Verdict(); verdict != nil {
		err = problem{verdict}
	}
	out, err := present(result, err, (*status.Status).Text)
	out.findings = len(result.Findings)
	out.ungated = !check
	return out, err
}
