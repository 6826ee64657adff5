package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestASitemapInAFolderAnswersForThatFolder(t *testing.T) {
	for name, test := range map[string]struct{ listed, want []string }{
		"all of it":    {[]string{"/proj/", "/proj/a"}, nil},
		"a part of it": {[]string{"/proj/"}, []string{"sitemap.page-absent /proj/a"}},
		"more than it": {[]string{"/proj/", "/proj/a", "/b"}, []string{"sitemap.out-of-scope /proj/sitemap.xml"}},
	} {
		bubble(t, "listing "+name, func(t *testing.T) {
			var listed, got []string
			for _, path := range test.listed {
				listed = append(listed, siteOrigin+path)
			}
			result := auditSite(t, route("/", testsite.Redirect("/proj/")), route("/robots.txt", testsite.Status(404)),
				route("/sitemap.xml", testsite.Status(404)), route("/proj/sitemap.xml", testsite.Sitemap(listed...)),
				page("/proj/", linksTo("/proj/a")), page("/proj/a"))
			for finding := range result.Findings() {
				if strings.HasPrefix(finding.Rule, "sitemap.") {
					got = append(got, finding.Rule+" "+shortURL(finding.URL))
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
