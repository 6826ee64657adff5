package vitals_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	origin = "https://example.test"
	key    = `AIza+k/"y=SECRET`
)

type records = map[string]cruxtest.Record

type fixture struct {
	*testing.T
	store storage.Storage
	crawl *archive.Crawl
}

// onCrawl runs a test on a fake clock, with a crawl of a site.
func onCrawl(t *testing.T, start string, site Routes, test func(f fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := fixture{T: t, store: memory.New()}
		crawler, err := sitewalk.New(f.store, sitewalk.Options{AllowPrivate: true})
		f.must(err)
		f.crawl, err = crawler.With(sitewalk.Wiring{Transport: New(t, site).Transport()}).Crawl(t.Context(), start)
		f.must(err)
		test(f)
	})
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// client has the default BaseURL, which its in-memory transport answers for.
func (f fixture) client(key string, api http.HandlerFunc, options vitals.Options) (*vitals.Client, *Site) {
	server := New(f.T, Routes{"*": api})
	client, err := vitals.New(vitals.Config{Key: key, Transport: server.Transport(), Options: options})
	f.must(err)
	return client, server
}

func (f fixture) measure(api http.HandlerFunc, options vitals.Options) (*vitals.Survey, []Request, error) {
	client, server := f.client(key, api, options)
	survey, err := client.Measure(f.Context(), f.store, f.crawl)
	return survey, server.Log(), err
}

func (f fixture) wantStored(want *vitals.Survey) {
	f.Helper()
	got, err := vitals.Load(f.Context(), f.store, f.crawl)
	f.must(err)
	equal(f.T, want, got)
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func withOriginData() *cruxtest.Server {
	return &cruxtest.Server{Key: key, URLs: records{}, Origins: records{origin: {LCP: 3000}}}
}

func fail(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { cruxtest.Fail(w, status, message) }
}

// silence reads the request, since only then does the server notice that the client has gone.
func silence(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestBestLinkedPagesGetTheirOwnDataOrTheirOrigins(t *testing.T) {
	site := Routes{
		"/": Links("/a", "/b", "/c", "/d", "/z", "/hidden", "/gone", "/old"), "/old": Redirect("/z"), "/z": Links("/"),
		"/a": Links("/z"), "/b": Links("/z"), "/c": Links("/z"), "/d": Links("/z"), "/hidden": HTML("<p>Hidden", "X-Robots-Tag: noindex"),
	}
	onCrawl(t, origin, site, func(f fixture) {
		api := withOriginData()
		api.URLs = records{
			origin + "/": {LCP: 2063, INP: 180, CLS: "0.05"}, origin + "/z": {CLS: "0.00"},
			origin + "/a": {Status: http.StatusBadRequest}, origin + "/b": {},
		}
		now := time.Now()
		survey, log, err := f.measure(api.ServeHTTP, vitals.Options{MaxPages: 5})
		f.must(err)
		const from, to = cruxtest.From, cruxtest.To
		equal(f.T, &vitals.Survey{MeasuredAt: now, FormFactor: vitals.Phone, Pages: []vitals.Page{
			{URL: origin + "/z", Level: vitals.LevelPage, CLS: new(0.0), From: from, To: to},
			{URL: origin + "/", Level: vitals.LevelPage, LCP: new(2063), INP: new(180), CLS: new(0.05), From: from, To: to},
			{URL: origin + "/a", Unknown: "the CrUX API refused the URL (HTTP 400: Bad Request)"},
			{URL: origin + "/b", Level: vitals.LevelOrigin, LCP: new(3000), From: from, To: to},
			{URL: origin + "/c", Level: vitals.LevelOrigin, LCP: new(3000), From: from, To: to},
		}}, survey)
		equal(f.T, 6, len(log))
		equal(f.T, "https://chromeuxreport.googleapis.com/v1/records:queryRecord?key="+url.QueryEscape(key), log[0].URL)
		f.wantStored(survey)

		all, _, err := f.measure(api.ServeHTTP, vitals.Options{MaxPages: sitewalk.NoLimit})
		f.must(err)
		equal(f.T, 6, len(all.Pages))

		f.must(archive.New(f.store).DeleteCrawl(f.Context(), f.crawl.Site, f.crawl.ID))
		if _, err := vitals.Load(f.Context(), f.store, f.crawl); !errors.Is(err, storage.ErrNotFound) {
			f.Errorf("after deleting the crawl: %v", err)
		}
	})
}

func TestFormFactorIsSentAsTheAPISpellsIt(t *testing.T) {
	onCrawl(t, origin, Tree(1, 1), func(f fixture) {
		for factor, want := range map[vitals.FormFactor]string{
			"": "PHONE", vitals.Desktop: "DESKTOP", vitals.Tablet: "TABLET", vitals.AllDevices: "",
		} {
			api := withOriginData()
			_, _, err := f.measure(api.ServeHTTP, vitals.Options{FormFactor: factor})
			f.must(err)
			equal(f.T, want, api.Queries()[1].FormFactor)
		}
	})
}

func TestUnreadableMetricIsMissing(t *testing.T) {
	onCrawl(t, origin, Tree(1, 1), func(f fixture) {
		survey, _, err := f.measure(Text(`{"record":{"metrics":{"largest_contentful_paint":{"percentiles":{"p75":"1200"}},"new":[1],
			"interaction_to_next_paint":{"percentiles":{"p75":null}},"cumulative_layout_shift":{"percentiles":{"p75":"NaN"}}}}}`),
			vitals.Options{})
		f.must(err)
		equal(f.T, []vitals.Page{{URL: origin + "/", Level: vitals.LevelPage, LCP: new(1200)}}, survey.Pages)
	})
}

func TestNothingToMeasureIsUnknownAndNoError(t *testing.T) {
	for _, test := range []struct {
		name, start, key, robots, want string
		requests                       int
	}{
		{"no key", origin, "", "all", "no CrUX API key is set", 0},
		{"local site", "http://localhost:8080", key, "all", "the site is not on the public internet", 0},
		{"no indexable page", origin, key, "noindex", "the crawl has no indexable page", 0},
		{"few visitors", origin, key, "all", "Chrome has too few visits", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			onCrawl(t, test.start, Routes{"/": HTML("<p>Home", "X-Robots-Tag: "+test.robots)}, func(f fixture) {
				client, server := f.client(test.key, (&cruxtest.Server{Key: key}).ServeHTTP, vitals.Options{})
				survey, err := client.Measure(f.Context(), f.store, f.crawl)
				f.must(err)
				if !strings.HasPrefix(survey.Unknown, test.want) || len(server.Log()) != test.requests {
					f.Errorf("%+v after %d requests", survey, len(server.Log()))
				}
				f.wantStored(survey)
			})
		})
	}
}

func TestQuotaHoldsAcrossConcurrentRunsAndRetries(t *testing.T) {
	for perMinute, limit := range map[int]int{0: 150, 7: 7, 1: 1} {
		onCrawl(t, origin, Tree(60, 60), func(f fixture) {
			api := withOriginData()
			client, server := f.client(key, InTurn(Status(503, "Retry-After: 0"), Status(503, "Retry-After: 0"), api.ServeHTTP),
				vitals.Options{PerMinute: perMinute})
			time.Sleep(time.Hour) // An idle client must not save up requests.
			var runs sync.WaitGroup
			for range 4 {
				runs.Go(func() {
					if _, err := client.Measure(f.Context(), f.store, f.crawl); err != nil {
						f.Error(err)
					}
				})
			}
			runs.Wait()
			log := server.Log()
			equal(f.T, 4*(50+1)+2, len(log))
			for i := limit; i < len(log); i++ {
				if span := log[i].At - log[i-limit].At; span <= time.Minute || span > 62*time.Second {
					f.Fatalf("%d requests took %v", limit+1, span)
				}
			}
		})
	}
}

func TestRetryWaitsAsLongAsAskedWithinReason(t *testing.T) {
	onCrawl(t, origin, Tree(1, 1), func(f fixture) {
		date := time.Now().Add(30 * time.Second).Round(time.Second).UTC().Format(http.TimeFormat)
		for _, test := range []struct {
			first http.HandlerFunc
			want  time.Duration
		}{
			{Status(503, "Retry-After: "+date), 30 * time.Second},
			{Status(500), time.Second},
			{HangUp, time.Second},
			{silence, 21 * time.Second},
			{Status(429), 5 * time.Second},
			{Status(429, "Retry-After: soon"), 5 * time.Second},
			{Status(429, "Retry-After: 40"), 40 * time.Second},
			{Status(429, "Retry-After: 99999999999999999999"), 2 * time.Minute},
		} {
			survey, log, err := f.measure(InTurn(test.first, withOriginData().ServeHTTP), vitals.Options{})
			f.must(err)
			equal(f.T, vitals.LevelOrigin, survey.Pages[0].Level)
			equal(f.T, test.want, log[1].At.Round(time.Second))
		}
	})
}

func TestFailureStopsTheRunAndKeepsWhatIsKnown(t *testing.T) {
	for _, test := range []struct {
		name     string
		answer   http.HandlerFunc
		want     string
		requests int
	}{
		{"bad key", (&cruxtest.Server{Key: "other"}).ServeHTTP, "refused the key", 1},
		{
			"expired key", Respond(400, `{"error":{"status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}`),
			"refused the key", 1,
		},
		{"API not enabled", fail(403, "It is disabled."), "It is disabled.", 1},
		{"quota", fail(429, "Quota exceeded."), "quota is used up", 4},
		{"outage", Respond(502, "<h1>Bad gateway"), "is failing (HTTP 502)", 4},
		{"silence", silence, "did not answer", 4},
		{"redirect", Status(307, "Location: https://elsewhere.test/"), "HTTP 307", 1},
		{"wrong address", http.NotFound, "not one that the CrUX API gives", 1},
		{"oversized answer", Text(`{"record":{},"more":"` + strings.Repeat("x", 2<<20) + `"}`), "not one that the CrUX API gives", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			onCrawl(t, origin, Tree(3, 3), func(f fixture) {
				good := withOriginData().ServeHTTP
				partial, log, err := f.measure(InTurn(good, good, test.answer), vitals.Options{})
				if err == nil || !strings.Contains(err.Error(), test.want) || len(log) != 2+test.requests {
					f.Fatalf("%v after %d requests", err, len(log))
				}
				if pages := partial.Pages; partial.Unknown != "" || pages[0].LCP == nil ||
					!strings.Contains(pages[1].Unknown, test.want) || pages[2].Unknown != pages[1].Unknown {
					f.Errorf("%+v", partial)
				}
				f.wantStored(partial)

				empty, _, err := f.measure(test.answer, vitals.Options{})
				if err == nil || !strings.Contains(empty.Unknown, test.want) {
					f.Errorf("%+v, %v", empty, err)
				}
				f.wantStored(partial)
			})
		})
	}
}

func TestOnlyARunThatAskedReplacesData(t *testing.T) {
	onCrawl(t, origin, Tree(2, 2), func(f fixture) {
		first, _, err := f.measure(withOriginData().ServeHTTP, vitals.Options{})
		f.must(err)
		keyless, _ := f.client("", nil, vitals.Options{})
		_, err = keyless.Measure(f.Context(), f.store, f.crawl)
		f.must(err)
		f.wantStored(first)

		none, _, err := f.measure((&cruxtest.Server{Key: key}).ServeHTTP, vitals.Options{})
		f.must(err)
		f.wantStored(none)
	})
}

func TestInterruptedRunIsStored(t *testing.T) {
	onCrawl(t, origin, Tree(3, 3), func(f fixture) {
		client, _ := f.client(key, withOriginData().ServeHTTP, vitals.Options{PerMinute: 1})
		ctx, cancel := context.WithTimeout(f.Context(), 90*time.Second)
		defer cancel()
		survey, err := client.Measure(ctx, f.store, f.crawl)
		if !errors.Is(err, context.DeadlineExceeded) || survey.Pages[0].LCP == nil ||
			survey.Pages[2].Unknown != "the measuring was interrupted" {
			f.Errorf("%+v, %v", survey, err)
		}
		f.wantStored(survey)
	})
}

// quoting is a transport whose error has the URL.
type quoting struct{}

func (quoting) RoundTrip(r *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("proxy: %w", fmt.Errorf("cannot reach %s", r.URL))
}

func TestKeyIsNeverShown(t *testing.T) {
	onCrawl(t, origin, Tree(1, 1), func(f fixture) {
		escaped := url.QueryEscape(key)
		transports := []http.RoundTripper{quoting{}}
		for _, echo := range []string{
			key, escaped, url.PathEscape(key), url.QueryEscape(escaped), strings.ReplaceAll(escaped, "%2B", "%2b"),
			fmt.Sprintf("%q", key), strings.Repeat(".", 195) + key,
		} {
			for _, answer := range []http.HandlerFunc{fail(400, echo), fail(403, echo), fail(500, echo), Raw(echo + "\r\n\r\n")} {
				transports = append(transports, New(f.T, Routes{"*": answer}).Transport())
			}
		}
		for _, transport := range transports {
			var shown bytes.Buffer
			config := vitals.Config{Key: key, Transport: transport}
			client, err := vitals.New(config)
			f.must(err)
			survey, err := client.Measure(f.Context(), f.store, f.crawl)
			for ; err != nil; err = errors.Unwrap(err) {
				fmt.Fprintf(&shown, "%v %#[1]v\n", err)
			}
			fmt.Fprintf(&shown, "%+v %v %+[2]v %#[2]v %+v %+v %#[4]v\n", survey, config, &config, client)
			f.must(json.NewEncoder(&shown).Encode(config))
			slog.New(slog.NewTextHandler(&shown, nil)).Info("", "config", config, "client", client)
			slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "config", config, "client", client)
			if text := shown.String(); strings.Contains(text, "AIza") || strings.Contains(text, "SECRET") || survey.Unknown == "" {
				f.Error(text)
			}
		}
	})
}

func TestInvalidConfigIsRefused(t *testing.T) {
	for name, config := range map[string]vitals.Config{
		"key with a line break": {Key: "SECRET\n"},
		"no scheme":             {BaseURL: "api.test"},
		"key in the URL":        {BaseURL: "https://api.test/?key=SECRET"},
		"negative budget":       {Options: vitals.Options{MaxPages: -2}},
		"negative quota":        {Options: vitals.Options{PerMinute: -2}},
		"unknown device":        {Options: vitals.Options{FormFactor: "watch"}},
	} {
		if _, err := vitals.New(config); !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
