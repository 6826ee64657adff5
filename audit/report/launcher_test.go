package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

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

// launch starts a headless browser, which ends with the test.
func launch(t *testing.T) context.Context {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root with it.
	})
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	must(t, chromedp.Do(browser))
	return browser
}

// tab shows a report. It fails its test if the page asks for anything but its own file,
// throws, or writes to the console, where violations of its policy go too.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(browser context.Context, d document, width int64) tab {
	t := d.t
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(d.source), 0o600))
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()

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
	b := tab{t, ctx}
	t.Cleanup(func() {
		defer closeTab()
		b.settle()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	b.do(chromedp.EmulateViewport(width, 800), chromedp.Navigate(address))
	return b
}

func faultIn(event any, address string) string {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if target := event.Request.URL; target != address && !strings.HasPrefix(target, "data:") {
			return "the page requested " + target
		}
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("the page threw %+v", event.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		return "the page wrote to the console"
	case *log.EventEntryAdded:
		return "the browser logged: " + event.Entry.Text
	}
	return ""
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// settle lets the events that are queued, such as a details element's toggle, be handled.
func (b tab) settle() {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`, chromedp.EvalAwaitPromise))
}

// press focuses an element, unless the selector is empty, and types.
func (b tab) press(selector, keys string) {
	b.t.Helper()
	if selector != "" {
		b.run(fmt.Sprintf(`document.querySelector(%q).focus()`, selector))
	}
	b.do(chromedp.KeyEvent(keys))
	b.settle()
}

func (b tab) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
	b.settle()
}

// value returns an expression's value as a string.
func (b tab) value(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return value
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	if got := b.value(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) shows(selector, want string) {
	b.t.Helper()
	if got := b.value(fmt.Sprintf(`document.querySelector(%q)?.innerText`, selector)); !strings.Contains(got, want) {
		b.t.Errorf("%s shows %q, want %q in it", selector, got, want)
	}
}

func (b tab) counts(selector string, want int) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), fmt.Sprint(want))
}

// unfoldAll opens everything, which draws each list's first step.
func (b tab) unfoldAll() {
	b.t.Helper()
	b.run(`document.querySelectorAll("details").forEach((details) => { details.open = true })`)
}
