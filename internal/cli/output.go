package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitProblem = 3
)

// output is a result in both of its forms.
type output struct {
	text string
	json json.RawMessage
	// markdown is set if text is Markdown in which other people's text is escaped.
	markdown bool

	// For --strict: the warnings that are part of the result, and whether this run is no gate at all.
	findings int
	ungated  bool
}

// present makes both forms from one value, and passes err on. A nil result has neither.
func present[T any](result *T, err error, text func(*T) string) (output, error) {
	if result == nil {
		return output{}, err
	}
	encoded, encodeErr := json.Marshal(result)
	return output{text: text(result), json: encoded}, cmp.Or(err, encodeErr)
}

// document is what --json prints.
type document struct {
	Command  string          `json:"command"`
	OK       bool            `json:"ok"`
	ExitCode int             `json:"exit_code"`
	Result   json.RawMessage `json:"result"`
	Warnings []string        `json:"warnings"`
	Error    *failure        `json:"error"`
}

type failure struct {
	Message       string `json:"message"`
	SnowflakeCode string `json:"snowflake_code,omitempty"`
	QueryID       string `json:"query_id,omitempty"`
}

func (in *invocation) failure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Message: in.login.Redact(err.Error())}
	if run, ok := errors.AsType[*task.RunError](err); ok {
		f.SnowflakeCode, f.QueryID = run.Run.ErrorCode, run.Run.QueryID
	} else if statement, ok := errors.AsType[*snowflake.Error](err); ok {
		f.SnowflakeCode, f.QueryID = fmt.Sprintf("%06d", statement.Code), statement.QueryID
	}
	return f
}

// finish prints the result on stdout and the error on stderr, and returns the exit code.
func (in *invocation) finish(out output, err error) int {
	d := document{
		Command:  in.command,
		OK:       err == nil,
		ExitCode: in.exitCode(err),
		Result:   out.json,
		Error:    in.failure(err),
	}
	message := ""
	if d.Error != nil {
		message = "histmig: " + terminal.ForLog(d.Error.Message) + "\n"
	}
	in.summarize(d.ExitCode, out, message)
	d.Warnings = in.progress.Warnings()
	var writeErr error
	if in.json {
		var encoded []byte
		encoded, writeErr = json.MarshalIndent(d, "", "  ")
		out.text = terminal.JSON(string(encoded)) + "\n"
	}
	if writeErr == nil && out.text != "" {
		_, writeErr = io.WriteString(in.process.Stdout, out.text)
	}
	if writeErr != nil {
		message += fmt.Sprintf("histmig: cannot write the result: %v\n", writeErr)
		d.ExitCode = cmp.Or(d.ExitCode, exitFailed)
	}
	fmt.Fprint(in.process.Stderr, message)
	return d.ExitCode
}

// summaryLimit keeps a step's summary under GitHub's limit of 1 MiB, past which it drops all of it.
const summaryLimit = 300_000

// summarize adds the outcome to the summary of a GitHub Actions step. What is not Markdown goes in a code block, so it
// stays text.
func (in *invocation) summarize(exitCode int, out output, text string) {
	path := in.process.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" || in.command == "" || in.command == "completion" {
		return
	}
	for _, warning := range in.progress.Warnings() {
		text += "Warning: " + terminal.Printable(warning) + "\n"
	}
	body := fenced(cutShort(out.text + text))
	if out.markdown {
		body = cutShort(out.text) + "\n" + fenced(cutShort(text))
	}
	verdict := [...]string{exitDone: "done", exitFailed: "failed", exitUsage: "bad usage",
		exitProblem: "found a problem"}[exitCode]
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o644) // may be a pipe
	if err == nil {
		_, err = fmt.Fprintf(file, "### histmig %s: %s\n\n%s", in.command, verdict, body)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		in.progress.Warnf("cannot write the step summary: %v", err)
	}
}

func cutShort(text string) string {
	if len(text) > summaryLimit {
		return strings.ToValidUTF8(text[:summaryLimit], "") + "\n(cut here; the job's log has the rest)\n"
	}
	return text
}

func fenced(text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for _, run := range regexp.MustCompile("`{3,}").FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + "text\n" + text + fence + "\n\n"
}
