package journal

import (
	"context"
	"reflect"
	"runtime"
	"strings"
)

// A crawl waits for its callbacks, so a callback that waited for the crawl's lease would wait for ever.

type noWaitKey struct{}

// WithoutWaiting returns a context with which [Join] and [Amend] return [storage.ErrLeased] where they would wait.
func WithoutWaiting(ctx context.Context, site string) context.Context {
	return context.WithValue(ctx, noWaitKey{}, site)
}

// RefuseDeadlock returns a context that does not wait for a site, if the caller may be a callback of the site's own crawl.
func RefuseDeadlock(ctx context.Context, site string) context.Context {
	if MayHold(ctx, site) {
		return WithoutWaiting(ctx, site)
	}
	return ctx
}

// holderKey is the key, in a journal's contexts, of the journal.
type holderKey struct{ site string }

// MayHold reports whether whoever has a site's lease may be waiting for the caller.
func MayHold(ctx context.Context, site string) bool {
	_, isUnder := held.Load(ctx.Value(holderKey{site}))
	return isUnder || len(heldHere(site)) > 0 && InCallback()
}

// InCallback reports whether a crawl or a check called the code that is running. Only the stack can tell, as some
// callbacks are given no context and any may use another. Every callback runs below a method of the root package's run or siteClient.
func InCallback() bool {
	callers := make([]uintptr, 64)
	n := runtime.Callers(0, callers)
	for n == len(callers) {
		callers = make([]uintptr, 2*n)
		n = runtime.Callers(0, callers)
	}
	root := strings.TrimSuffix(reflect.TypeFor[Journal]().PkgPath(), "/internal/store/journal")
	frames := runtime.CallersFrames(callers[:n])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, root+".(*run).") || strings.HasPrefix(frame.Function, root+".(*siteClient).") {
			return true
		}
		if !more {
			return false
		}
	}
}
