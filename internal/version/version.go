// Package version names this build of Eigenpad.
package version

import "runtime/debug"

// String is the module's version as the Go command recorded it, or "devel".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
