package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// Process is all that a command takes from its surroundings.
type Process struct {
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Version        string
	Name           string // the machine and the process id
	// Animate is set if Stderr is a terminal that can redraw lines.
	Animate bool
	// Ask puts a question to the person at the terminal. It is nil if there is none.
	Ask func(ctx context.Context, question string, secret bool) (string, error)
}

// ThisProcess returns the real surroundings.
func ThisProcess(version string) Process {
	host, _ := os.Hostname() // it only helps a person to find the holder of a lock
	p := Process{
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Getenv:  os.Getenv,
		Version: version,
		Name:    fmt.Sprintf("%s, pid %d", host, os.Getpid()),
	}
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	oldWindowsConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	p.Animate = onTerminal && os.Getenv("TERM") != "dumb" && !oldWindowsConsole
	if onTerminal && term.IsTerminal(int(os.Stdin.Fd())) {
		p.Ask = ask
	}
	return p
}

func ask(ctx context.Context, question string, secret bool) (string, error) {
	stdin := int(os.Stdin.Fd())
	before, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, question)
	var line []byte
	read := make(chan error, 1)
	go func() { // a read cannot be cancelled, so an interrupt leaves it behind
		var err error
		if secret {
			line, err = term.ReadPassword(stdin)
			fmt.Fprintln(os.Stderr)
		} else {
			line, err = bufio.NewReader(os.Stdin).ReadBytes('\n')
		}
		read <- err
	}()
	select {
	case err := <-read:
		return strings.TrimRight(string(line), "\r\n"), err
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		_ = term.Restore(stdin, before) // turns the echo back on
		return "", context.Cause(ctx)
	}
}

// holder names this process for whoever finds it holding the lock.
func (p Process) holder() string {
	gitHubRun := p.Getenv("GITHUB_RUN_ID")
	gitLabJob := p.Getenv("CI_JOB_URL")
	switch {
	case gitHubRun != "":
		repository := p.Getenv("GITHUB_SERVER_URL") + "/" + p.Getenv("GITHUB_REPOSITORY")
		return fmt.Sprintf("%s (%s/actions/runs/%s)", p.Name, repository, gitHubRun)
	case gitLabJob != "":
		return fmt.Sprintf("%s (%s)", p.Name, gitLabJob)
	}
	return p.Name
}
