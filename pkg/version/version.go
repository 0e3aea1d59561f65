// Package version says which release of Tutti the running program belongs to.
package version

import "runtime/debug"

// release is set by the linker, in the programs that the Makefile ships.
var release string

// String returns the release, or else the version that Go derived from the checkout.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
