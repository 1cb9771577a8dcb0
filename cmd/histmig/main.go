// Command histmig keeps Snowflake's login, query, COPY and task history for longer than Snowflake does.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"histmig/internal/cli"
)

// version is set by the linker.
var version string

// graceTime is how long further signals are ignored after the first. Supervisors often send two at once,
// and the second would cut short the resuming of tasks and the freeing of the lock.
const graceTime = 8 * time.Second

func main() {
	signal.Ignore(syscall.SIGPIPE) // a reader that goes away must not end a deploy halfway
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, stop) })
	os.Exit(cli.Run(ctx, os.Args[1:], cli.ThisProcess(cmp.Or(version, moduleVersion()))))
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
