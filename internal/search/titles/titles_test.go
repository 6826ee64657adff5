package titles

import (
	"slices"
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	for title, want := range map[string]string{
		"":                               "",
		" | ":                            "",
		"Hats|Acme":                      "Hats;Acme",
		"Felt hats › Shop -- Acme":       "Felt hats;Shop;Acme",
		"Boots\u00a0— Acme :: Shop":      "Boots;Acme;Shop",
		"Windows 11: what is new":        "Windows 11;what is new",
		"List (Java SE 17) in short":     "List;Java SE 17;in short",
		"e-bike at 10:30, -5 and PL/Tcl": "e-bike at 10:30, -5 and PL/Tcl",
		"std::map and open() calls":      "std::map and open() calls",
		"【新着】給湯器｜アクメ":                    "新着;給湯器;アクメ",
		"a\xff | b":                      "a\xff;b",
	} {
		if got := strings.Join(slices.Collect(Parts(title)), ";"); got != want {
			t.Errorf("Parts(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestOwnPartOfATitle(t *testing.T) {
	shop := Read([]string{"A | Acme", "B | Acme", "C | Acme", "2.5 Inch Drives | Acme", "3.5 Inch Drives"})
	manual := Read([]string{"1. A", "1.1. B", "1.2. C", "2. D", "F.1. E"})
	for _, test := range []struct {
		site        Site
		title, want string
	}{
		{shop, "Boots | Acme", "Boots"},
		{shop, "Boots (red) | Acme", "Boots (red)"},
		{shop, "Acme: boots and shoes", "boots and shoes"},
		{shop, "Acme", ""},
		{shop, "json — JSON encoder | Acme", "json — JSON encoder"},
		{shop, "Chapter\u00a012.\u00a0Indexes", "Indexes"},
		{shop, "Part II: The Language | Acme", "The Language"},
		{shop, "2.5 Inch Drives | Acme", "2.5 Inch Drives"},
		{shop, "J. Smith", "J. Smith"},
		{manual, "F.12. dblink", "dblink"},
		{manual, "2.1 Indexes", "Indexes"},
		{manual, "B. Dates", "Dates"},
	} {
		if got := test.site.Own(test.title); got != test.want {
			t.Errorf("Own(%q) = %q, want %q", test.title, got, test.want)
		}
	}
	for _, title := range []string{
		"Windows 11: what is new", "Vitamin C: benefits", "E. coli testing",
		"2.5 inch drives", "Section 21 notices", "10 ways to lace a boot", "St. Ives",
	} {
		if got := manual.Own(title); got != title {
			t.Errorf("Own(%q) = %q", title, got)
		}
	}
}
