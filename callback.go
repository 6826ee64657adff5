package sitewalk

import (
	"context"
	"reflect"
	"runtime"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
)

// refuseDeadlock returns a context that does not wait for a site, if the caller may be a callback of the site's own crawl.
func refuseDeadlock(ctx context.Context, site string) context.Context {
	if mayHold(ctx, site) {
		return journal.WithoutWaiting(ctx, site)
	}
	return ctx
}

// mayHold reports whether whoever has a site's lease may be waiting for the caller.
func mayHold(ctx context.Context, site string) bool {
	return journal.IsUnder(ctx, site) || journal.IsHeldHere(site) && inCallback()
}

// inCallback reports whether a crawl or a check called the code that is running. Only the stack can tell, as some
// callbacks are given no context and any may use another. Every callback runs below a method of a run or of its client.
func inCallback() bool {
	callers := make([]uintptr, 64)
	n := runtime.Callers(0, callers)
	for n == len(callers) {
		callers = make([]uintptr, 2*n)
		n = runtime.Callers(0, callers)
	}
	ofRun, ofClient := methodPrefix[run](), methodPrefix[siteClient]()
	frames := runtime.CallersFrames(callers[:n])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, ofRun) || strings.HasPrefix(frame.Function, ofClient) {
			return true
		}
		if !more {
			return false
		}
	}
}

// methodPrefix returns how the runtime's names for the methods of *T, and for their closures, begin.
func methodPrefix[T any]() string {
	t := reflect.TypeFor[T]()
	return t.PkgPath() + ".(*" + t.Name() + ")."
}
