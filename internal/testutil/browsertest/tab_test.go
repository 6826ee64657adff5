package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// The widths of a window.
const (
	desktop     = 1200
	phone       = 360
	narrowPhone = 340
)

// patience is how long a test that is going to fail waits for a page.
const patience = time.Minute

func findBrowser(t *testing.T) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := "this test needs one of " + strings.Join(names, ", ") + " on PATH"
	if os.Getenv("SITEWALK_REQUIRE_BROWSER") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// Launch starts a headless browser, which ends with the test.
func Launch(t *testing.T) context.Context {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.IgnoreCertErrors,                      // Those of httptest are signed by nobody.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root with it.
	})
	// The test's context ends before its cleanups run, and those of its tabs still need the browser.
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	must(t, chromedp.Do(browser))
	return browser
}

// Tab shows a page. It fails its test if the page asks for anything that is not under the address it opened,
// throws, or writes to the console, where violations of its policy go too.
type Tab struct {
	t       *testing.T
	Context context.Context
}

// Open shows an address in a tab that ends with the test.
func Open(browser context.Context, t *testing.T, address string, width int64) Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	var mu sync.Mutex
	var faults []string
	must(t, chromedp.Listen(ctx, func(event any) {
		if fault := faultIn(event, address); fault != "" {
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, fault)
		}
	}))
	b := Tab{t, ctx}
	t.Cleanup(func() {
		defer closeTab()
		b.Settle()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	b.Do(chromedp.EmulateViewport(width, 800), chromedp.Navigate(address))
	return b
}

func faultIn(event any, address string) string {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if target := event.Request.URL; !strings.HasPrefix(target, address) && !strings.HasPrefix(target, "data:") {
			return "the page requested " + target
		}
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("the page threw %+v", event.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		return "the page wrote to the console"
	case *log.EventEntryAdded:
		if event.Entry.Source == log.EntrySourceNetwork && strings.Contains(event.Entry.Text, "status of 422") {
			return "" // That is how a form is refused.
		}
		return "the browser logged: " + event.Entry.Text
	}
	return ""
}

// Do runs steps.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.Context, steps...))
}

// Settle lets the events that are queued, such as a details element's toggle, be handled.
func (b Tab) Settle() {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](`new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`,
		chromedp.EvalAwaitPromise))
}

// Press focuses an element, unless the selector is empty, and types.
func (b Tab) Press(selector, keys string) {
	b.t.Helper()
	if selector != "" {
		b.Run(fmt.Sprintf(`document.querySelector(%q).focus()`, selector))
	}
	b.Do(chromedp.KeyEvent(keys))
	b.Settle()
}

// Run runs a script.
func (b Tab) Run(script string) {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](script))
	b.Settle()
}

// Value returns an expression's value as a string.
func (b Tab) Value(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return value
}

// Await waits until an expression is true, though the tab may load other pages meanwhile.
func (b Tab) Await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		// There is an error while one page gives way to the next.
		met, err := chromedp.Run(b.Context, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`))
		if met {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s never became true (%v); the page shows:\n%s", expression, err, b.Value("document.body.innerText"))
		}
	}
}

// Expect checks an expression's value.
func (b Tab) Expect(expression, want string) {
	b.t.Helper()
	if got := b.Value(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// Shows checks that an element's text has some words.
func (b Tab) Shows(selector, want string) {
	b.t.Helper()
	if got := b.Value(fmt.Sprintf(`document.querySelector(%q)?.innerText`, selector)); !strings.Contains(got, want) {
		b.t.Errorf("%s shows %q, want %q in it", selector, got, want)
	}
}

// Counts checks how many elements match.
func (b Tab) Counts(selector string, want int) {
	b.t.Helper()
	b.Expect(fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), fmt.Sprint(want))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
