package segment_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const site = "shop.example"

func add(t *testing.T, store storage.Storage, name string, patterns ...string) error {
	_, err := segment.Add(t.Context(), store, site, segment.Segment{Name: name, Patterns: patterns})
	return err
}

func wantList(t *testing.T, store storage.Storage, want ...segment.Segment) {
	t.Helper()
	got, err := segment.List(t.Context(), store, site)
	if diff := cmp.Diff(append([]segment.Segment{}, want...), got); err != nil || diff != "" {
		t.Errorf("error %v, difference %s", err, diff)
	}
}

func TestAddingToANameKeepsItsPatterns(t *testing.T) {
	store := memory.New()
	err := errors.Join(add(t, store, "Shop", "/shop/"), add(t, store, "blog", "/blog/"), add(t, store, " shop", "/cart", "/shop/"))
	if err != nil {
		t.Fatal(err)
	}
	blog := segment.Segment{Name: "blog", Patterns: []string{"/blog/"}}
	wantList(t, store, blog, segment.Segment{Name: "Shop", Patterns: []string{"/shop/", "/cart"}})

	err = segment.Remove(t.Context(), store, site, "news")
	if !errors.Is(err, storage.ErrNotFound) || !strings.HasSuffix(err.Error(), `no segment "news"; it has "blog" and "Shop"`) {
		t.Errorf("removing an unknown segment gave %v", err)
	}
	if err := segment.Remove(t.Context(), store, site, "SHOP"); err != nil {
		t.Fatal(err)
	}
	wantList(t, store, blog)
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	store := memory.New()
	var want []segment.Segment
	var writers sync.WaitGroup
	for i := range 5 {
		name := fmt.Sprint("part ", i)
		want = append(want, segment.Segment{Name: name, Patterns: []string{"/a"}})
		writers.Go(func() {
			if err := add(t, store, name, "/a"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantList(t, store, want...)
}

func TestMistakesAreExplained(t *testing.T) {
	for _, row := range []struct{ name, pattern, want string }{
		{"a", "/blog/*", "try '/blog/'"},
		{"a", "*.pdf", `try '\.pdf'`},
		{"a", "/blog/**/amp", "try '/blog/.*/amp'"},
		{"a", "/index.php?title=*", `try '/index\.php\?title='`},
		{"a", "*", "try '.'"},
		{"a", "?p=", `write '\?p='`},
		{"a", "^/blog/", "try '^https?://[^/]+/blog/'"},
		{"a", " ", "it is empty"},
		{" ", "/a", "segment name"},
		{"two\nlines", "/a", "segment name"},
		{"\x1b[2J", "/a", "segment name"},
		{strings.Repeat("a", 61), "/a", "1 to 60 characters"},
	} {
		store := memory.New()
		if err := add(t, store, row.name, row.pattern); !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), row.want) {
			t.Errorf("%q %q gave %v, want %q", row.name, row.pattern, err, row.want)
		}
		wantList(t, store)
	}
}

func TestPatternsAreSoughtAnywhere(t *testing.T) {
	const url = "https://shop.example/caf%C3%A9/2024/a*b.html?p=1"
	for pattern, want := range map[string]bool{
		"/2024/": true, "/café/": true, "%C3%A9": true, `/\d*/`: true, "/[^/]*/.*html": true, `a\*b`: true, `(ab)*\?p=1$`: true,
		"^https?://[^/]+/2024": false, `\.html$`: false,
	} {
		stored, err := segment.Add(t.Context(), memory.New(), site, segment.Segment{Name: "a", Patterns: []string{"/other/", pattern}})
		if err != nil {
			t.Fatal(err)
		}
		if selection, err := stored.Selection(); err != nil || selection.Has(url) != want {
			t.Errorf("%s: error %v, and a match is not %t", pattern, err, want)
		}
	}
}
