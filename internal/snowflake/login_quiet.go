package snowflake

import (
	"io"
	"os"

	"github.com/pkg/browser"
	"github.com/snowflakedb/gosnowflake"

	_ "histmig/internal/snowflake/preinit" // runs before the driver's own initialisation
)

// The driver's logger, and the output of the browser that it starts, can be set only for the whole process.
func init() {
	var silent gosnowflake.SFLogger = silentLogger{gosnowflake.CreateDefaultLogger()}
	silent.SetOutput(io.Discard)
	// With OFF alone it would still format each line, and search it for secrets. It always accepts both levels.
	_ = silent.SetLogLevel("panic")
	_ = silent.SetLogLevel("OFF")
	gosnowflake.SetLogger(&silent)

	browser.Stdout = os.Stderr
}

// silentLogger stays in place when an sf_client_config.json, left for another tool, asks for a log.
type silentLogger struct{ gosnowflake.SFLogger }

func (silentLogger) Replace(*gosnowflake.SFLogger) {}
