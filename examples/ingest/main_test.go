package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWithoutArgumentsItIngestsTheDemoSite(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"/shop/touring-bike\n", " is in step with crawl 1.\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}

// site serves a paragraph at each path of its pages, under a menu of them all.
type site struct {
	*httptest.Server
	pages atomic.Pointer[map[string]string]
}

func newSite(t *testing.T) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pages := *s.pages.Load()
		if pages[r.URL.Path] == "" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><title>%s</title><nav>", r.URL.Path)
		for path := range pages {
			fmt.Fprintf(w, `<a href="%s">%[1]s</a> `, path)
		}
		fmt.Fprintf(w, "</nav><main><p>%s</p></main>", pages[r.URL.Path])
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) ingest(t *testing.T, dir string, pages map[string]string) (string, error) {
	s.pages.Store(&pages)
	var out strings.Builder
	err := run(t.Context(), &out, []string{s.URL, dir})
	return strings.NewReplacer(s.URL, "", dir, "DIR").Replace(out.String()), err
}

func (s *site) wantFiles(t *testing.T, dir string, pages map[string]string) {
	t.Helper()
	got, want := map[string]string{}, map[string]string{}
	for path, text := range pages {
		want[folder(dir).page(s.URL+path)] = fmt.Sprintf("---\nurl: %q\ntitle: %q\n---\n\n%s\n", s.URL+path, path, text)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.md")) // The pattern is valid.
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		got[path] = string(text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestTheFolderFollowsTheSite(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	if _, err := s.ingest(t, dir, map[string]string{"/": "Hats", "/a": "Felt", "/b": "Straw", "/c": "Wool"}); err != nil {
		t.Fatal(err)
	}
	const noindex = `<meta name="robots" content="noindex">`
	out, err := s.ingest(t, dir, map[string]string{"/": "Hats", "/a": "Felt hats", "/c": "Wool" + noindex, "/d": "Silk"})
	want := "changed  /a\nremoved  /b\nskipped  /c (noindex)\nadded    /d\nDIR is in step with crawl 2.\n"
	if err != nil || out != want {
		t.Errorf("got error %v and\n%s\nwant\n%s", err, out, want)
	}
	s.wantFiles(t, dir, map[string]string{"/": "Hats", "/a": "Felt hats", "/d": "Silk"})
}

func TestARunThatStopsMidwayIsMadeGoodByTheNext(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	pages := map[string]string{"/": "Hats", "/a": "Felt"}
	if _, err := s.ingest(t, dir, pages); err != nil {
		t.Fatal(err)
	}
	obstacle := folder(dir).page(s.URL + "/z")
	if err := os.Mkdir(obstacle, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := s.ingest(t, dir, map[string]string{"/": "Hats", "/a": "Felt hats", "/b": "Straw", "/z": "Silk"}); err == nil {
		t.Fatal("a file took a folder's place")
	}
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	if _, err := s.ingest(t, dir, pages); err != nil {
		t.Fatal(err)
	}
	s.wantFiles(t, dir, pages)
}

func TestEachURLHasASafeNameOfItsOwn(t *testing.T) {
	safe, taken := regexp.MustCompile(`^example-com-[a-z0-9-]{16,120}$`), map[string]bool{}
	long := strings.Repeat("é/", 2000)
	for _, path := range []string{"", "a", "A", "a/", "a?", "%2e%2e/%2e%2e/etc", `..\..\con`, "a\x00\n", long, long + "a"} {
		name := nameOf("https://user:secret@example.com/" + path)
		if !safe.MatchString(name) || taken[name] {
			t.Errorf("%.40q has the name %q", path, name)
		}
		taken[name] = true
	}
}

func TestOneArgumentIsBadUsage(t *testing.T) {
	if err := run(t.Context(), io.Discard, []string{"folder"}); err == nil || err.Error() != usage {
		t.Errorf("got %v", err)
	}
}
