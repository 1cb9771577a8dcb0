//go:build unix

package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestAnInterruptEndsTheWaitForEveryFileThatMayBeAPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	const account = " --account acme-prod --host 127.0.0.1 --port 1 --user ci --database D --schema S --warehouse W"
	for i, line := range []string{
		"status --settings PIPE",
		"status --config-file PIPE",
		"status --private-key-file PIPE" + account,
		"status --authenticator oauth --token-file PIPE" + account,
		"verify --head PIPE" + account,
		"grants --public-key-file PIPE" + account,
	} {
		pipe := strconv.Itoa(i)
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			// This returns once the command has opened the pipe, which then stays open and silent.
			writer, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
			interrupt()
			<-t.Context().Done()
			_ = writer.Close()
		}()
		var said strings.Builder
		p := Process{Stdout: io.Discard, Stderr: &said, Getenv: func(string) string { return "" }}
		code := Run(ctx, strings.Fields(strings.Replace(line, "PIPE", pipe, 1)), p)
		if code != exitFailed || ctx.Err() == nil {
			t.Errorf("%s: exit code %d\n%s", line, code, said.String())
		}
	}
}

func TestAPipeIsNotWaitedForInPlaceOfAnExportOrASummary(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	variables := map[string]string{"GITHUB_STEP_SUMMARY": pipe}
	t.Chdir(t.TempDir())
	p := Process{Stdout: io.Discard, Stderr: &said, Getenv: func(name string) string { return variables[name] }}
	code := Run(t.Context(), []string{"verify", "--export", pipe}, p)
	for _, want := range []string{"cannot open the folder", "cannot write the step summary"} {
		if code != exitUsage || !strings.Contains(said.String(), want) {
			t.Errorf("got exit code %d, want %q in\n%s", code, want, said.String())
		}
	}
}

func TestAnInterruptEndsTheWaitForAReaderThatHasStalled(t *testing.T) {
	reader, writer := io.Pipe()
	defer reader.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = reader.Read(make([]byte, 1))
		interrupt()
	}()
	p := Process{Stdout: writer, Stderr: io.Discard, Getenv: func(string) string { return "" }}
	if code := Run(ctx, []string{"completion", "bash"}, p); code != exitFailed {
		t.Errorf("output that was cut short gave exit code %d", code)
	}
}
