package cli

import "runtime/debug"

// release is set by the linker in `make dist`, and never changes at run time.
var release string

// version names this build: a release, or else what the Go tools stamped from the module or its checkout.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
