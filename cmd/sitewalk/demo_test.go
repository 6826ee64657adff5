package main

import (
	"os"
	"strings"
	"testing"
)

func TestEachCommandThatTheDemoSuggestsFindsSomething(t *testing.T) {
	t.Chdir(t.TempDir())
	finds := map[string]string{
		"changes":   "/guides/choosing-tyres moved to /guides/tyres",
		"crawls":    "RESOLVED",
		"redirects": "/guides/tyres,0.9",
		"templates": "/sign-in: 3 read",
		"findings":  "outside.broken",
		"search":    "/guides/winter-riding#salt",
		"export":    `"author":"Tom Okafor","published":"2024-11-04`,
		"extract":   `"before":"£695","after":"£745"`,
		"grep":      "Missing from 1 of",
	}
	for range 2 { // The second time, the database has the site at another port.
		code, stdout, stderr := command(t, "", "demo", "--db", "demo.db", "--report", "audit.html")
		_, tour, _ := strings.Cut(stderr, "Now try:\n")
		if code != 0 || strings.Count(tour, "\n") != len(demoTour) {
			t.Fatalf("exit code %d: %s", code, stderr)
		}
		wantText(t, stdout, "2 resolved")
		wantText(t, stderr, "The report is in audit.html.")
		for line := range strings.Lines(tour) {
			suggested, _, _ := strings.Cut(strings.TrimPrefix(line, "  sitewalk "), "#")
			wantText(t, succeed(t, suggested), finds[strings.Fields(suggested)[0]])
		}
		if workbook, err := os.ReadFile("audit.xlsx"); !strings.HasPrefix(string(workbook), "PK") {
			t.Errorf("there is no workbook; error %v", err)
		}
	}
	_, _, stderr := command(t, "", "demo")
	wantText(t, stderr, `Run "sitewalk demo --db demo.db"`, "  sitewalk changes --db demo.db  ")
}
