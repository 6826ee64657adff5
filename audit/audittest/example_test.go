package audittest_test

import (
	"context"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/sitewalk-go/sitewalk/audit/audittest"
)

func ExampleFS() {
	t := &printingT{} // In a test, pass its own t.
	defer t.end()
	files := fstest.MapFS{ // Or os.DirFS("public").
		"index.html": {Data: []byte(`<!doctype html><title>Millrace Cycles</title><p>See our <a href="/prices">prices</a>.`)},
	}
	audittest.FS(t, "https://shop.example", files, audittest.Config{})
	// Output:
	// error link.broken: Links to /prices, which answers HTTP 404 Not Found
	// https://shop.example/: the link “prices”
	// Fix: Correct or remove the link, or bring the target back or redirect it.
}

// printingT prints what would fail a test.
type printingT struct {
	testing.TB
	cleanups []func()
}

func (*printingT) Helper()                  {}
func (*printingT) Context() context.Context { return context.Background() }
func (*printingT) Error(args ...any)        { fmt.Println(args...) }
func (t *printingT) Cleanup(f func())       { t.cleanups = append(t.cleanups, f) }

func (t *printingT) end() {
	for _, cleanup := range t.cleanups {
		cleanup()
	}
}
