//go:build cgo

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"histmig/internal/snowsim"
)

// noProbing keeps drivers from probing cloud metadata addresses at their first connection.
const noProbing = "SNOWFLAKE_DISABLE_PLATFORM_DETECTION"

func serve(options snowsim.Options, command []string) (err error) {
	if len(command) > 0 {
		if _, err := exec.LookPath(command[0]); err != nil {
			return usageError{err}
		}
	}
	sim, err := snowsim.Start(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sim.Close()) }()

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	// A connection file wins over the variables, so an empty home hides the user's real ones.
	home, err := os.MkdirTemp("", "snowsim-home-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	env := append(sim.Env(), "SNOWFLAKE_HOME="+home, noProbing+"=true")

	if len(command) > 0 {
		return runCommand(command, env, signals)
	}
	if _, err := fmt.Println(exports(env)); err != nil {
		return err
	}
	<-signals
	return nil
}

var shellSafe = regexp.MustCompile(`^[\w./:-]+$`)

func exports(env []string) string {
	var lines strings.Builder
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if !shellSafe.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		fmt.Fprintf(&lines, "export %s=%s\n", name, value)
	}
	return lines.String()
}

func runCommand(command, env []string, signals <-chan os.Signal) error {
	child := exec.Command(command[0], command[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		variable = strings.ToUpper(variable)
		return strings.HasPrefix(variable, "SNOWFLAKE_") || strings.HasPrefix(variable, "HISTMIG_")
	}), env...)
	if err := child.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			// The terminal sends Ctrl-C and Ctrl-\ to the child as well, and they are the child's to act on.
			if received != os.Interrupt && received != syscall.SIGQUIT {
				_ = child.Process.Signal(received)
			}
		}
	}()
	err := child.Wait()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitCode(128 + status.Signal())
	}
	return exitCode(exit.ExitCode())
}
