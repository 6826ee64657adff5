package sitewalk_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// trial is a crawl with every hook, one of which misbehaves once.
type trial struct {
	*world
	hook, path string
	misbehave  func(*trial, context.Context) error
	ctx        context.Context // the caller's
	interrupt  context.CancelFunc
	fired      atomic.Bool
	// taken are the pages for which the loop's body has ended.
	taken []string
}

// The pages are the first, one in the middle that only a redirect leads to, and the last. The files are for the reader.
var (
	trialPages = []string{"/", "/middle", "/last"}
	trialFiles = []string{"/first.txt", "/middle.txt", "/last.txt"}
)

func trialSite() Routes {
	return Routes{
		"/": Links("/first.txt", "/a", "/old", "/old.txt", "/b", "/skipped"), "/a": Slow(time.Second, HTML("A")),
		"/old": Redirect("/middle"), "/middle": HTML("Middle"), "/old.txt": Redirect("/middle.txt"),
		"/b": Links("/last.txt", "/last"), "/last": HTML("Last"),
		"/first.txt": Text("First"), "/middle.txt": Text("Middle"), "/last.txt": Text("Last"),
	}
}

var trialHooks = []struct {
	name string
	at   []string
	// returns is true if it can return an error.
	returns bool
	// forURL names the errors that are its verdict on one URL, and so stay in that one's record.
	forURL []string
}{
	{name: "OnPage", at: trialPages, returns: true},
	{name: "loop", at: trialPages},
	{name: "Follow", at: []string{"/first.txt", "/a", "/middle", "/last"}},
	{name: "WrapTransport", at: []string{""}},
	{name: "RoundTrip", at: append(trialPages, "/robots.txt", "/first.txt"), returns: true, forURL: []string{"error", "ErrStop"}},
	{name: "Cookies", at: append(trialPages, "/robots.txt")},
	{name: "Reader", at: trialFiles, returns: true, forURL: []string{"panic", "error", "ErrStop"}},
	{name: "Progress", at: trialPages},
	{name: "Requested", at: append(trialPages, "/robots.txt", "/sitemap.xml")},
	{name: "Authorize", at: append(trialPages, "/robots.txt", "/first.txt"), returns: true, forURL: []string{"error", "ErrStop"}},
	{name: "SecretHeaders", at: []string{""}, returns: true},
	{name: "extractor", at: trialPages, returns: true, forURL: []string{"error", "ErrStop", "ErrHalt"}},
}

var misbehaviours = map[string]func(*trial, context.Context) error{
	"panic":   func(*trial, context.Context) error { panic("oops") },
	"Goexit":  func(*trial, context.Context) error { runtime.Goexit(); return nil },
	"error":   func(*trial, context.Context) error { return errors.New("oops") },
	"ErrHalt": func(*trial, context.Context) error { return sitewalk.ErrHalt },
	"ErrStop": func(*trial, context.Context) error { return sitewalk.ErrStop },
	"block": func(t *trial, ctx context.Context) error {
		time.AfterFunc(5*time.Second, t.interrupt)
		<-ctx.Done()
		return ctx.Err()
	},
	"Cancel": func(t *trial, _ context.Context) error { return t.cancelCrawl() },
	"Cancel on another goroutine": func(t *trial, _ context.Context) (err error) {
		var group sync.WaitGroup
		group.Go(func() { err = t.cancelCrawl() })
		group.Wait()
		return err
	},
}

func (t *trial) cancelCrawl() error {
	ctx, stop := context.WithTimeout(context.Background(), time.Hour)
	defer stop()
	if _, err := sitewalk.Cancel(ctx, t.store, siteKey); err != nil && !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("Cancel: %v", err)
	}
	return nil
}

func (t *trial) call(ctx context.Context, hook, url string) error {
	if hook != t.hook || short(url) != t.path || t.fired.Swap(true) {
		return nil
	}
	return t.misbehave(t, ctx)
}

// trial is its own jar and its own wrapper.
func (t *trial) SetCookies(*url.URL, []*http.Cookie) {}

func (t *trial) Cookies(u *url.URL) []*http.Cookie {
	_ = t.call(t.ctx, "Cookies", origin+u.RequestURI())
	return nil
}

type trialTransport struct {
	*trial
	guarded http.RoundTripper
}

func (t trialTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.call(req.Context(), "RoundTrip", req.URL.String()); err != nil {
		return nil, err
	}
	return t.guarded.RoundTrip(req)
}

func (t *trial) wire() {
	extract := func(ctx context.Context, page *sitewalk.PageContent) (*int, error) {
		return new(len(page.Text)), t.call(ctx, "extractor", page.Page.URL)
	}
	read := func(ctx context.Context, url string, body []byte) (sitewalk.Document, error) {
		return sitewalk.Document{Text: string(body)}, t.call(ctx, "Reader", url)
	}
	t.wiring = sitewalk.Wiring{
		Jar: t, Readers: map[string]sitewalk.Reader{"text/plain": {Read: read}},
		Extractors:    []sitewalk.Extractor{sitewalk.NewExtractor("length", extract)},
		Requested:     func(request sitewalk.Request) { _ = t.call(t.ctx, "Requested", request.URL) },
		Authorize:     func(ctx context.Context, _, url string) error { return t.call(ctx, "Authorize", url) },
		SecretHeaders: func(ctx context.Context, _ string) (http.Header, error) { return nil, t.call(ctx, "SecretHeaders", "") },
		Follow: func(candidate sitewalk.Candidate) sitewalk.Decision {
			_ = t.call(t.ctx, "Follow", candidate.URL)
			return sitewalk.Decision{Skip: short(candidate.URL) == "/skipped"}
		},
		WrapTransport: func(guarded http.RoundTripper) http.RoundTripper {
			_ = t.call(t.ctx, "WrapTransport", "")
			return trialTransport{t, guarded}
		},
		Progress: func(progress sitewalk.Progress) {
			equal(t.T, "waiting for the lease", progress.Phase == sitewalk.PhaseWaiting, false)
			if progress.Page != nil {
				_ = t.call(t.ctx, "Progress", progress.Page.URL)
			}
		},
	}
}

// run crawls on a goroutine of its own, which may panic or exit. It returns the newest crawl, or nil.
func (t *trial) run(delivers bool) *archive.Crawl {
	t.ctx, t.interrupt = context.WithCancel(t.Context())
	defer t.interrupt()
	var group sync.WaitGroup
	group.Go(func() {
		defer func() { _ = recover() }()
		if !delivers {
			_, _ = t.crawler().Crawl(t.ctx, origin)
			return
		}
		t.wiring.OnPage = func(ctx context.Context, page *sitewalk.PageContent) error {
			return t.call(ctx, "OnPage", page.Page.URL)
		}
		for page, err := range t.crawler().Pages(t.ctx, origin) {
			if err == nil {
				_ = t.call(t.ctx, "loop", page.Page.URL)
				t.taken = append(t.taken, short(page.Page.URL))
			}
		}
	})
	group.Wait()
	crawls, err := t.store.Crawls(t.Context(), siteKey, 1<<40, 1)
	t.must(err)
	if len(crawls) == 0 {
		return nil
	}
	return t.newestCrawl()
}

func (t *trial) okPages(crawl *archive.Crawl) (paths []string) {
	for _, line := range t.outcomes(crawl) {
		if path, isOK := strings.CutSuffix(line, " ok"); isOK {
			paths = append(paths, path)
		}
	}
	return paths
}

// judge crawls with the misbehaviour and then again, and compares the result with that of hooks which behave.
func (t *trial) judge(delivers, isForURL bool, want []storage.Page, order []string) {
	first := t.run(delivers)
	equal(t.T, "misbehaved", t.fired.Load(), true)
	if t.hook == "Follow" && !first.State.Ended() && len(t.taken) > first.Counts.OK {
		t.taken = t.taken[:len(t.taken)-1] // The page whose links were being decided comes again.
	}
	if first != nil && delivers {
		equal(t.T, "stored pages, which must have been delivered", t.taken, t.okPages(first), anyOrder)
	}
	resumes := first != nil && !first.State.Ended()
	if first != nil && !resumes {
		if !isForURL && !slices.Contains(first.Incomplete, storage.ReasonCancelled) {
			equal(t.T, "records of a crawl that went on", t.lasting(first), want)
		}
		t.taken = nil
	}
	second := t.run(delivers)
	equal(t.T, "resumed", first != nil && second.ID == first.ID, resumes)
	t.wantIncomplete(second)
	equal(t.T, "records", t.lasting(second), want)
	if delivers {
		equal(t.T, "pages", t.taken, order)
	}
	equal(t.T, "requests for a skipped URL", len(t.Requests("/skipped")), 0)
}

// A goroutine that is left behind fails its scenario, as testing/synctest waits for them all.
func TestHooksThatMisbehaveLoseNothing(t *testing.T) {
	var records []storage.Page
	var order []string
	scenario(t, "none", func(w *world) {
		trial := &trial{world: w.serve(trialSite())}
		trial.wire()
		records = w.lasting(trial.run(true))
		order = trial.taken
		equal(w.T, "pages", len(order), 8)
	})
	for _, hook := range trialHooks {
		for how, misbehave := range misbehaviours {
			if !hook.returns && strings.HasPrefix(strings.ToLower(how), "err") {
				continue
			}
			for _, path := range hook.at {
				for _, delivers := range []bool{true, false} {
					if !delivers && (hook.name == "OnPage" || hook.name == "loop") {
						continue
					}
					scenario(t, hook.name+" "+how+" at "+path, func(w *world) {
						trial := &trial{world: w.serve(trialSite()), hook: hook.name, path: path, misbehave: misbehave}
						trial.wire()
						trial.judge(delivers, slices.Contains(hook.forURL, how), records, order)
					})
				}
			}
		}
	}
}
