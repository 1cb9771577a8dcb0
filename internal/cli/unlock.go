package cli

import (
	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
)

func unlockCommand() command {
	return command{
		name: "unlock", group: groupRepair,
		summary: "free the lock now, whoever holds it",
		description: `A dead process's lock lapses within two minutes; this saves the wait.
A holder that is still alive stops within seconds. With nothing to free, it succeeds.`,
		options: append(lockOptions()[:1], accountOptions()...),
		run:     inSchema(runUnlock),
	}
}

func runUnlock(in *invocation, r *run.Runner) (output, error) {
	in.refuseDryRunVariable()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	unlocked, err := deploy.Unlock(in.ctx, r)
	return present(unlocked, err, (*deploy.Unlocked).Text)
}
