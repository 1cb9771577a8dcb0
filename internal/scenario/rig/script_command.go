//go:build cgo

package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func (s *script) exits(args []string) {
	code, err := 0, s.Exec(Binary(), args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		s.Check(err)
	}
	if code != s.number(args[0]) {
		s.Fatalf("histmig exited %d, want %s", code, args[0])
	}
}

// start gives the process the account's own variables, not those that the script has set since.
func (s *script) start(args []string) { s.background[args[0]] = s.rig.Start(args[1:]...) }

func (s *script) signal(args []string) {
	s.Check(s.background[args[0]].Signal(map[string]os.Signal{"TERM": syscall.SIGTERM, "INT": os.Interrupt,
		"KILL": os.Kill}[args[1]]))
}

func (s *script) finish(args []string) {
	out := s.background[args[0]].Wait()
	fmt.Fprint(s.Stdout(), out.Stdout)
	fmt.Fprint(s.Stderr(), out.Stderr)
	if out.Code != s.number(args[1]) {
		s.Fatalf("%s exited %d, want %s\n%s", args[0], out.Code, args[1], out.Stderr)
	}
}

func (s *script) json(args []string) {
	var value json.RawMessage
	s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(args[0], ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch index, err := strconv.Atoi(step); {
		case json.Unmarshal(value, &object) == nil && object[step] != nil:
			value = object[step]
		case json.Unmarshal(value, &list) == nil && list != nil && step == "length":
			value = json.RawMessage(strconv.Itoa(len(list)))
		case err == nil && index < len(list):
			value = list[index]
		default:
			s.Fatalf("the document has no %s", args[0])
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // takes the quotes off a string, and leaves the rest
	if text != args[1] {
		s.Fatalf("%s is %s, want %s", args[0], text, args[1])
	}
}
