package cli

import "runtime/debug"

// releaseVersion is set by the linker in a release: -X mcptrim/ui/cli.releaseVersion=1.2.3.
var releaseVersion string

// version falls back on what Go recorded of the build, which in a git checkout names the commit.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
