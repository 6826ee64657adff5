package main

import (
	"strings"
	"testing"
)

func TestWithoutAURLItCrawlsTheDemoSite(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"/hire  redirect_loop\n", "23 pages, 3 broken link targets, 2 near-duplicates; complete: true\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}
