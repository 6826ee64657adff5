package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
)

func readReport(t *testing.T, line string) string {
	t.Helper()
	succeed(t, line)
	content, err := os.ReadFile("audit.html")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAReportTakesAClientAndALogo(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("logo.svg", []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`), 0o600); err != nil {
		t.Fatal(err)
	}
	const logo = "data:image/svg&#43;xml;base64,"
	wantText(t, readReport(t, "demo --db sitewalk.db --report audit.html --client Ann --logo logo.svg"), "<bdi>Ann</bdi>", logo)
	wantText(t, succeed(t, "brand show"), "name no client, and have no logo")
	succeed(t, "brand set --logo logo.svg")
	wantText(t, succeed(t, "brand set --client Bob"), `are for "Bob", and have a logo`)
	wantText(t, readReport(t, "report audit.html"), "<bdi>Bob</bdi>", logo)
	wantText(t, readReport(t, "report audit.html --client Cy"), "<bdi>Cy</bdi>", logo)
	wantText(t, succeed(t, "brand set --logo="), `are for "Bob", and have no logo`)
	wantText(t, succeed(t, "brand remove"), "name no client")
	succeed(t, "report audit.XLSX")
	if book, err := os.ReadFile("audit.XLSX"); !strings.HasPrefix(string(book), "PK") {
		t.Errorf("the name of a workbook gave none: %v", err)
	}

	wantExit(t, "report audit.html --logo audit.html", exitUsage, "not a PNG, JPEG")
	wantExit(t, "report audit.html --logo missing.png", exitUsage, "missing.png")
	wantExit(t, "audit --client Ann", exitUsage, "need --report")
	wantExit(t, "brand set", exitUsage, "needs --client or --logo")
}

func TestAReportTakesABaselineAndSuggestsCommandsThatWork(t *testing.T) {
	t.Chdir(t.TempDir())
	site := serve(t, demo.Handler())
	for _, key := range []string{"shop", "shop", "shop", "other"} {
		succeed(t, "crawl -q --site "+key+" "+site)
	}
	wantText(t, readReport(t, "report audit.html --site shop --baseline 1"), "Compared with crawl 1", "Since crawl 1")
	html := readReport(t, "report audit.html --site shop")
	wantText(t, html, "Compared with crawl 2")
	wantExit(t, "report audit.html --site shop --crawl 2 --baseline 3", exitUsage, "does not come before")
	wantExit(t, "report audit.html --site shop --baseline 9", exitFailed, `"sitewalk crawls" lists`)

	suggested := regexp.MustCompile(`"sitewalk ((?:export|findings) [^"']+)"`).FindAllStringSubmatch(html, -1)
	if len(suggested) < 3 {
		t.Errorf("it suggests only %q", suggested)
	}
	for _, match := range suggested {
		succeed(t, match[1])
	}
}
