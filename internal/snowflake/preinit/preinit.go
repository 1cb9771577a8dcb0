// Package preinit turns off what gosnowflake does unasked, some of it merely on being imported.
//
// It must initialise before the driver. Of the packages whose imports are ready, Go initialises the first by
// path; this one needs only os, and sorts before os/exec, which the driver waits for. So import nothing else here.
package preinit

import "os"

func init() {
	// Probes of cloud metadata addresses, past any proxy.
	setDefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	// A native library, unpacked to disk and loaded at start-up.
	setDefault("SF_DISABLE_MINICORE", "true")
	// On Linux the driver creates ~/.cache/snowflake unless this names a folder that exists. histmig caches no
	// credentials there, so it names one that cannot hold any.
	setDefault("SF_TEMPORARY_CREDENTIAL_CACHE_DIR", "/proc/self")
}

func setDefault(name, value string) {
	if os.Getenv(name) == "" {
		_ = os.Setenv(name, value) // fails only for a malformed name
	}
}
