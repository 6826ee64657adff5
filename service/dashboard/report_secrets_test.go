package dashboard

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// faultyTransport fails some paths in words that are not for customers.
type faultyTransport struct{ http.RoundTripper }

func (f faultyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := map[string]error{
		"/plain":       errors.New("backroom has no credit"),
		"/sitemap.xml": errors.New("backroom sent a malformed chunk"),
		"/tls.css":     errors.New("backroom: tls: bad record"),
		"/closed":      &net.OpError{Op: "dial", Err: errors.New("backroom: connection refused")},
		"/proxy":       &net.OpError{Op: "proxyconnect", Err: &net.DNSError{Name: "backroom"}},
	}[r.URL.Path]; err != nil {
		return nil, err
	}
	return f.RoundTripper.RoundTrip(r)
}

func TestACustomersReportsQuoteNoErrorOfTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const key = "acme/" + shop
		site := testsite.New(t, testsite.Routes{
			"/": testsite.HTML(`<link rel=stylesheet href=/tls.css><img src=/denied.png><a href=/plain>1</a><a href=/a>2</a>` +
				`<a href=/denied>3</a><a href=/proxy>4</a><a href=/b>5</a><a href=/closed>6</a>`),
			"/a": testsite.HTML("<title>A</title>"), "/b": testsite.HTML("<title>B</title>"),
		})
		var log bytes.Buffer
		wiring := sitewalk.Wiring{Transport: faultyTransport{site.Transport()}, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		wiring.Authorize = func(_ context.Context, _, url string) error {
			if strings.Contains(url, "/denied") {
				return errors.New("backroom says no")
			}
			return nil
		}
		svc, err := service.New(memory.New(), service.Config{Wiring: wiring})
		must(t, err)
		handler := New(svc, Config{Scope: func(*http.Request) (Scope, error) { return Scope{Prefix: "acme/"}, nil }})
		f := &fixture{t: t, wiring: wiring, service: svc, handler: handler, header: http.Header{}}
		options := sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}
		f.add(key, service.Settings{Options: options}).work()

		book, err := excelize.OpenReader(f.get(address("workbook", key)).is(http.StatusOK).Body)
		must(t, err)
		shown := f.page(address("report", key)).Body.String() + f.page(address("findings", key)).Body.String()
		for _, sheet := range book.GetSheetList() {
			rows, err := book.GetRows(sheet)
			must(t, err)
			shown += strings.Join(slices.Concat(rows...), "|")
		}
		if before, _, found := strings.Cut(shown, "backroom"); found {
			t.Errorf("an error is quoted after %q", before[len(before)-200:])
		}
		for _, words := range []string{"the request failed", "connection refused", "not authorised"} {
			if !strings.Contains(shown, words) {
				t.Errorf("nothing says %q", words)
			}
		}
		if logged := log.String(); !strings.Contains(logged, "has no credit") || !strings.Contains(logged, "says no") {
			t.Errorf("the log has only %s", logged)
		}
	})
}

func TestAReportQuotesNoRefusalThatWasStored(t *testing.T) {
	f := newReportFixture(t, Config{})
	f.wiring.Authorize = func(_ context.Context, _, url string) error {
		if strings.HasSuffix(url, "/spring") {
			return errors.New("backroom says no")
		}
		return nil
	}
	report := f.crawlLinkingTo(shop, "/spring").page(address("report", shop)).Body.String()
	if strings.Contains(report, "backroom") || !strings.Contains(report, "the request was not authorised") {
		t.Error("the report lacks the refusal, or quotes it")
	}
}

func TestALostPageQuotesNoRefusalThatWasStored(t *testing.T) {
	page := storage.Page{Outcome: storage.OutcomeDisallowed, Reason: storage.ReasonUnauthorized, Detail: "not authorised: backroom says no"}
	if got, want := describeAnswer("", page), "the request was not authorised"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
