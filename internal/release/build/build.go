// Package build says which sitewalk is running.
package build

import "runtime/debug"

// Version is that of this module in the running program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/sitewalk-go/sitewalk" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
