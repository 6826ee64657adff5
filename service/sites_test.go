package service_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func withOptions(options sitewalk.Options) service.Settings {
	return service.Settings{Options: options}
}

func TestAddingASiteStartsItsFirstCrawl(t *testing.T) {
	scenario(t, testsite.Tree(9, 3), func(w *world) {
		s := w.service()
		w.start(s)
		time.Sleep(time.Second / 2)
		site := must(s.Add(w.Context(), "", "www."+shop, service.Settings{}))(w.T)
		if site.Key != shop || site.URL != "https://www.shop.test/" || site.State() != service.StateQueued {
			w.Errorf("got %+v", site)
		}
		time.Sleep(time.Second / 2) // Less than a poll.
		w.wantWhole(shop, 9)
		if _, err := s.Add(w.Context(), "", shop, service.Settings{}); !errors.Is(err, service.ErrExists) {
			w.Errorf("adding it again: %v", err)
		}
	})
}

func TestWhatCouldNeverBeCrawledIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		key, url string
		settings service.Settings
		want     string
	}{
		"not a web address": {url: "ftp://shop.test", want: "URL"},
		"a password":        {url: "https://me:hunter2@shop.test/", want: "credentials"},
		"a token":           {url: "https://shop.test/?token=hunter2", want: "credentials"},
		"a listed URL with a token": {
			url: shop, settings: withOptions(sitewalk.Options{URLs: []string{"/a?token=hunter2"}}), want: "credentials",
		},
		"a key of our own":   {key: "sitewalk/x", url: shop, want: "sitewalk/"},
		"a negative cadence": {url: shop, settings: service.Settings{CadenceDays: -1}, want: "cadence"},
		"a cadence too long": {url: shop, settings: service.Settings{CadenceDays: 1 << 30}, want: "cadence"},
		"no such profile":    {url: shop, settings: withOptions(sitewalk.Options{Profile: "fast"}), want: "fast"},
		"further hosts":      {url: shop, settings: withOptions(sitewalk.Options{Hosts: []string{"other.test"}}), want: "Hosts"},
		"private addresses":  {url: shop, settings: withOptions(sitewalk.Options{AllowPrivate: true}), want: "AllowPrivate"},
		"a proxy":            {url: shop, settings: withOptions(sitewalk.Options{Proxy: "u:hunter2@proxy.test:1"}), want: "Proxy"},
		"another's name": {
			url: shop, settings: withOptions(sitewalk.Options{UserAgent: sitewalk.UserAgent{Name: "Googlebot"}}), want: "UserAgent",
		},
		"a read without robots.txt": {
			url: shop, settings: withOptions(sitewalk.Options{Profile: sitewalk.ProfileSiteRead, IgnoreRobots: true}), want: "IgnoreRobots",
		},
		"a listed URL with a password": {
			url: shop, settings: withOptions(sitewalk.Options{URLs: []string{"https://me:hunter2@shop.test/a"}}), want: "credentials",
		},
		"a listed URL elsewhere": {
			url: shop, settings: withOptions(sitewalk.Options{URLs: []string{"https://other.test/"}}), want: "other.test",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(service.New(memory.New(), service.Config{}))(t)
			_, err := s.Add(t.Context(), c.key, c.url, c.settings)
			if !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v, want an error about %s", err, c.want)
			}
			for site, err := range s.Sites(t.Context(), "") {
				must(site, err)(t)
				t.Errorf("%v was added", site)
			}
			if c.url == shop && c.key == "" {
				must(s.Add(t.Context(), "", shop, service.Settings{CadenceDays: 3}))(t)
				if _, err := s.Configure(t.Context(), shop, c.settings); !errors.Is(err, sitewalk.ErrInvalid) {
					t.Errorf("Configure: %v", err)
				}
				equal(t, "the settings", must(s.Site(t.Context(), shop))(t).Settings, service.Settings{CadenceDays: 3})
			}
		})
	}
}

func TestAWrongConfigIsRefused(t *testing.T) {
	for _, config := range []service.Config{
		{Slice: -1}, {Concurrency: -1}, {Retention: &archive.Policy{KeepHTML: -1}}, {UserAgent: sitewalk.UserAgent{Name: "two words"}},
	} {
		if _, err := service.New(memory.New(), config); !errors.Is(err, sitewalk.ErrInvalid) {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestAKeyThatWasNeverAddedIsNotFound(t *testing.T) {
	s, ctx := must(service.New(memory.New(), service.Config{}))(t), t.Context()
	for _, key := range []string{shop, "", "\x00", "sitewalk/host/x"} {
		_, site := s.Site(ctx, key)
		_, start := s.Start(ctx, key)
		_, cancel := s.Cancel(ctx, key)
		_, configure := s.Configure(ctx, key, service.Settings{})
		for i, err := range []error{site, start, cancel, configure, s.Remove(ctx, key)} {
			if !errors.Is(err, storage.ErrNotFound) {
				t.Errorf("method %d with %q: %v", i, key, err)
			}
		}
	}
}

func TestSitesAreListedFromAKey(t *testing.T) {
	s := must(service.New(memory.New(), service.Config{}))(t)
	for _, key := range []string{"c", "a", "b/2", "b/1"} {
		must(s.Add(t.Context(), key, shop, service.Settings{}))(t)
	}
	for from, want := range map[string][]string{"": {"a", "b/1", "b/2", "c"}, "b/": {"b/1", "b/2", "c"}, "c": {"c"}, "d": nil} {
		var got []string
		for site, err := range s.Sites(t.Context(), from) {
			got = append(got, must(site, err)(t).Key)
		}
		equal(t, "from "+from, got, want)
	}
}

func TestThePlanCapsPagesAndTheSettingIsKept(t *testing.T) {
	for name, c := range map[string]struct{ setting, plan, want int }{
		"the plan is less": {8, 3, 3}, "the setting is less": {2, 3, 2}, "the default is more": {0, 3, 3},
		"no limit is more": {sitewalk.NoLimit, 3, 3}, "no cap": {0, 0, 9},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, testsite.Tree(9, 3), func(w *world) {
				w.config.PageCap = func(_ context.Context, site string) (int, error) { return map[string]int{shop: c.plan}[site], nil }
				w.add(shop, withOptions(sitewalk.Options{MaxPages: c.setting}))
				w.runAt(0)
				site := w.site(shop)
				equal(w.T, "pages read, and the setting",
					[]int{site.Last.Counts.OK, site.Settings.Options.MaxPages}, []int{c.want, c.setting})
			})
		})
	}
}

func TestNoCrawlBeginsWithoutItsCap(t *testing.T) {
	scenario(t, testsite.Tree(9, 3), func(w *world) {
		w.config.PageCap = func(context.Context, string) (int, error) {
			if time.Since(w.began) < 150*time.Second {
				return 0, errors.New("billing is down")
			}
			return 0, nil
		}
		w.add(shop, service.Settings{})
		w.runFor(5 * time.Minute)
		w.wantStarts(shop, 3*time.Minute)
	})
}

func TestRobotsIsObeyedUnlessTheSiteSaysOtherwise(t *testing.T) {
	routes := testsite.Tree(3, 2)
	routes["/robots.txt"] = testsite.Text("User-agent: ShopBot\nDisallow: /p2")
	scenario(t, routes, func(w *world) {
		w.config.UserAgent.Name = "ShopBot"
		w.add("obeys.test", service.Settings{})
		w.add("ignores.test", withOptions(sitewalk.Options{IgnoreRobots: true}))
		w.runAt(0)
		equal(w.T, "requests for /p2", []int{len(w.web.Requests("obeys.test/p2")), len(w.web.Requests("ignores.test/p2"))}, []int{0, 1})
	})
}

func TestAPrivateAddressIsCrawledOnlyIfAllowed(t *testing.T) {
	server := httptest.NewServer(testsite.Links())
	defer server.Close()
	for name, c := range map[string]struct {
		adder, crawler service.Config
		pages          int
	}{
		"by default it is not":       {},
		"the crawler allows any":     {crawler: service.Config{AllowPrivate: true}, pages: 1},
		"it was private when added":  {adder: service.Config{AllowPrivateSites: true}, pages: 1},
		"its adder did not allow it": {crawler: service.Config{AllowPrivateSites: true}},
	} {
		t.Run(name, func(t *testing.T) {
			store := memory.New()
			site := must(must(service.New(store, c.adder))(t).Add(t.Context(), "", server.URL, service.Settings{}))(t)
			s := must(service.New(store, c.crawler))(t)
			must(s.Work(t.Context(), service.Ticket{Site: site.Key}))(t)
			last := must(s.Site(t.Context(), site.Key))(t).Last
			if last.Counts.OK != c.pages || c.pages == 0 && !strings.Contains(last.Problem, "private") {
				t.Errorf("got %+v", last)
			}
		})
	}
}

func TestOnlyATextLimitThatWasTheDefaultIsLifted(t *testing.T) {
	scenario(t, testsite.Tree(1, 1), func(w *world) {
		const former = 32 << 10
		w.add("chosen.test", withOptions(sitewalk.Options{MaxTextBytes: former}))
		err := w.store.PutDocuments(w.Context(), []storage.Document{{
			Site: "old.test", Key: "sitewalk/service/site",
			Value: []byte(`{"site":"old.test","url":"https://old.test/","settings":{"options":{"max_text_bytes":32768}}}`),
		}})
		equal(w.T, "the error", err, nil)
		equal(w.T, "a limit chosen now", w.site("chosen.test").Settings.Options.MaxTextBytes, former)
		equal(w.T, "an earlier release's default", w.site("old.test").Settings.Options.MaxTextBytes, 0)
	})
}
