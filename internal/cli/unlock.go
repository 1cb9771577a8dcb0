package cli

import (
	"fmt"

	"histmig/internal/command/deploy"
)

func unlockCommand() command {
	return command{
		name: "unlock", group: groupRepair,
		summary: "free the lock now, whoever holds it",
		description: `A dead process's lock lapses within two minutes; this saves the wait.
A holder that is still alive stops within seconds. With nothing to free, it succeeds.`,
		options: append(lockOptions()[:1], accountOptions()...),
		run:     runUnlock,
	}
}

func runUnlock(in *invocation) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	in.refuseDryRunVariable()
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	unlocked, err := deploy.Unlock(in.ctx, t)
	return present(unlocked, err, func(u *deploy.Unlocked) string {
		if u.Freed == nil {
			return "Nothing to free: the lock is not held.\n"
		}
		if t.DryRun {
			return fmt.Sprintf("-- Would free the lock, held by %s.\n", u.Freed)
		}
		return fmt.Sprintf("Freed the lock, held by %s.\n", u.Freed)
	})
}
