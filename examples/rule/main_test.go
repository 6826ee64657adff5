package main

import (
	"strings"
	"testing"
)

func TestOwnRulesRunBesideTheBuiltInOnes(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"shop.no-price            1  Shows no price\n": true, "shop.not-featured        1  Is not": true, "link.broken": true,
		"Is 5 clicks": true, "Is 4 clicks": false, "business.missing": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("%q in the output should be %t:\n%s", text, want, &out)
		}
	}
}
