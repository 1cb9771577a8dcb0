//go:build unix

// Peak runs a command, and prints only its peak resident memory, in bytes. It exits as the command did.
//
// A child's peak starts at its parent's, so a benchmark that holds a database cannot measure its own children.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: peak COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stderr = os.Stderr
	if err := command.Run(); command.ProcessState == nil {
		fmt.Fprintln(os.Stderr, "peak:", err)
		os.Exit(1)
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // the others count in kibibytes
		peak *= 1024
	}
	fmt.Println(peak)
	os.Exit(command.ProcessState.ExitCode())
}
