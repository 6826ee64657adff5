package audit_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestRulesSayWhyTheyAreUnknown(t *testing.T) {
	const graph = "graph.orphan graph.isolated graph.one-inlink graph.nofollow-only graph.buried canonical.unlinked hreflang.unlinked"
	const sitemaps = "sitemap.missing sitemap.unreadable sitemap.too-big " +
		"sitemap.bad-url sitemap.page-absent sitemap.out-of-scope sitemap.lastmod-drift"
	orphan := page("/c", offMenu)
	for _, test := range []struct {
		name          string
		site          edit
		rules, reason string
	}{
		{
			"a capped crawl", together(pages(testsite.Paths(9), offMenu), crawledWith(sitewalk.Options{MaxPages: 5})),
			graph + " title.duplicate content.exact-duplicate", "it reached the page limit",
		},
		{"links past the cap", crawledWith(sitewalk.Options{MaxPages: 2}), "link.broken", "did not read every URL"},
		{
			"a list of URLs", together(orphan, crawledWith(sitewalk.Options{URLs: []string{"/a", "/c"}})),
			graph + " graph.deep title.duplicate", "only the listed URLs",
		},
		{"the links of a list", crawledWith(sitewalk.Options{URLs: []string{"/a"}}), "link.broken", "did not read every URL"},
		{"the sitemaps of a list", crawledWith(sitewalk.Options{URLs: []string{"/a"}}), sitemaps, "did not look for sitemaps"},
		{"links only", crawledWith(sitewalk.Options{Order: sitewalk.OrderLinksOnly}), sitemaps, "did not look for sitemaps"},
		{
			"orphans without sitemaps", together(orphan, crawledWith(sitewalk.Options{Order: sitewalk.OrderLinksOnly})),
			"graph.orphan graph.isolated", "did not look for sitemaps",
		},
		{
			"an excluded page", together(orphan, page("/b", linksTo("/c")), crawledWith(sitewalk.Options{Exclude: []string{"/b$"}})),
			graph + " graph.deep", "patterns left URLs out",
		},
		{
			"an excluded target", together(onA(linksTo("/x")), crawledWith(sitewalk.Options{Exclude: []string{"/x$"}})),
			"link.broken", "did not read every URL",
		},
		{"a first crawl", together(), "change.indexability change.robots change.sitemap sitemap.lastmod-stale", "no earlier crawl"},
		{"no survey", together(), "vitals.lcp vitals.inp vitals.cls", "were not measured"},
		{
			"a site that Chrome does not know", func(s *fixtureSite) { s.crux = &cruxtest.Server{Key: "key"} },
			"vitals.lcp vitals.inp vitals.cls", "Chrome",
		},
		{"text that was cut", crawledWith(sitewalk.Options{MaxTextBytes: 50}), "content.placeholder", "only the start"},
		{
			"an edit past the text that was kept",
			together(crawledWith(sitewalk.Options{MaxTextBytes: 50}), onA(lastmod("2026-03-01")), later(onA(body("<p>Now in blue")))),
			"sitemap.lastmod-stale", "only the start",
		},
		{
			"business details in cut text", together(page("/", business(businessAddress)),
				crawledWith(sitewalk.Options{MaxTextBytes: 50})), "business.missing", "only the start",
		},
		{
			"business details past the cap", together(page("/", business(businessAddress)), crawledWith(sitewalk.Options{MaxPages: 2})),
			"business.missing", "page limit",
		},
	} {
		bubble(t, test.name, func(t *testing.T) {
			result := auditSite(t, test.site)
			wantFindings(t, result)
			for id := range strings.FieldsSeq(test.rules) {
				wantUnknown(t, result, id, test.reason)
			}
		})
	}
}

func TestAnOrphanIsReportedWithTheFailedPageThatMayLinkToIt(t *testing.T) {
	bubble(t, "503", func(t *testing.T) {
		orphans := auditSite(t, page("/c", offMenu), onA(linksTo("/list")), answers("/list", 503)).Select("graph.orphan")
		if len(orphans) != 1 || !strings.Contains(slices.Collect(orphans[0].Findings())[0].Evidence, "/list failed to load") {
			t.Errorf("got %+v", orphans)
		}
	})
}

// With little kept, a rule must give the answer that it would have given or say that it cannot.
func TestMinimalRetentionHidesNoFaultSilently(t *testing.T) {
	all := allFixtures()
	minimal := func(s *fixtureSite) { s.options.Keep, s.options.Check = sitewalk.KeepMinimal, nil } // It refuses checks.
	for _, rule := range audit.Rules() {
		own := all[rule.ID]
		if !rule.Minimal { // It is not run, so one fixture shows as much as all.
			own = own[:1]
		} else { // The last ones take a check.
			own = own[:len(own)-len(outsideTargetFixtures()[rule.ID])]
		}
		for _, f := range own {
			bubble(t, rule.ID+"/"+f.name, func(t *testing.T) {
				result := auditSite(t, together(f.edits...), minimal)
				if status := result.Rule(rule.ID).Status; rule.NeedsCheck != "" {
					if status != audit.RuleUnchecked {
						t.Errorf("the rule is %s", status)
					}
				} else if !rule.Minimal {
					wantUnknown(t, result, rule.ID, "did not keep what the rule needs")
				} else if got := result.Rule(rule.ID); got.Findings != len(f.urls) && got.Status != audit.RuleUnknown {
					t.Errorf("got %d findings, want %d or unknown:\n%s", got.Findings, len(f.urls), saidBy(result, rule.ID))
				}
			})
		}
	}
}

func TestAFailedCrawlPassesNoRule(t *testing.T) {
	for finding, site := range map[string]edit{
		"robots.blocks-all /robots.txt":  disallow("/"),
		"robots.unreachable /robots.txt": answers("/robots.txt", 503),
		"http.5xx /":                     answers("/", 500),
		"http.refused /":                 answers("/", 403, "Cf-Mitigated: challenge"),
	} {
		bubble(t, finding, func(t *testing.T) {
			result := auditSite(t, site)
			wantFindings(t, result, finding)
			for _, rule := range result.Rules {
				if rule.Status == audit.RulePassed {
					t.Errorf("%s passed, though no page was read", rule.ID)
				}
			}
			wantUnknown(t, result, "title.missing", "the start page did not load")
		})
	}
}

func TestEachThresholdMovesItsRule(t *testing.T) {
	const none, notice, warning, fatal = audit.Severity(""), audit.Notice, audit.Warning, audit.Error
	illustratedA := together(checking(storage.CheckAssets), onA(shows("/a.png")), picture("/a.png"))
	tests := map[string]struct {
		value, rule   string
		site          edit
		before, after audit.Severity
	}{
		"slow_ms":                 {"499", "http.slow", onA(takes(500 * time.Millisecond)), none, notice},
		"html_bytes":              {"4999", "http.html-size", onA(sized(5000)), none, fatal},
		"uncompressed_bytes":      {"5000", "http.uncompressed", onA(sized(5000), uncompressed), notice, none},
		"image_bytes":             {"99", "asset.heavy-image", illustratedA, none, notice},
		"page_bytes":              {"99", "asset.heavy-page", illustratedA, none, warning},
		"chain_hops":              {"3", "redirect.chain", hops(2), warning, none},
		"chain_error_hops":        {"4", "redirect.chain", hops(3), fatal, warning},
		"deep_clicks":             {"3", "graph.deep", deep(3), none, warning},
		"deep_error_clicks":       {"4", "graph.deep", deep(4), warning, fatal},
		"buried_score":            {"50", "graph.buried", fan(10), none, notice},
		"noindex_percent":         {"81", "index.noindex-sitewide", mostlyNoindex(7), fatal, none},
		"noindex_pages":           {"11", "index.noindex-sitewide", mostlyNoindex(7), fatal, none},
		"snippet_characters":      {"51", "index.snippet-limited", onA(directives("max-snippet:50")), none, warning},
		"title_max_columns":       {"12", "title.long", onA(title("Handmade soap")), none, notice},
		"title_min_columns":       {"4", "title.short", onA(title("Soap")), notice, none},
		"description_max_columns": {"161", "description.long", onA(description(strings.Repeat("a", 161))), notice, none},
		"thin_words":              {"50", "content.thin", onA(wordCount(50)), notice, none},
		"shell_words":             {"31", "ai.empty-shell", shell(30), none, fatal},
		"main_words":              {"200", "ai.no-main", onA(without(mainPart), wordCount(200)), none, notice},
		"uniform_urls":            {"5", "sitemap.lastmod-uniform", dated(5, 1), none, notice},
		"uniform_dates":           {"3", "sitemap.lastmod-uniform", dated(20, 3), none, notice},
		"lastmod_ahead_days":      {"31", "sitemap.lastmod-drift", drifts("2026-04-10"), notice, none},
		"lastmod_behind_days":     {"8", "sitemap.lastmod-drift", drifts("2026-03-02"), notice, none},
		"dropped_percent":         {"9", "change.sitemap", dropped(1), none, notice},
		"lcp_ms":                  {"1999", "vitals.lcp", measured(cruxtest.Record{LCP: 2000}), none, warning},
		"lcp_error_ms":            {"2999", "vitals.lcp", measured(cruxtest.Record{LCP: 3000}), warning, fatal},
		"inp_ms":                  {"300", "vitals.inp", measured(cruxtest.Record{INP: 300}), warning, none},
		"inp_error_ms":            {"600", "vitals.inp", measured(cruxtest.Record{INP: 600}), fatal, warning},
		"cls":                     {"0.04", "vitals.cls", measured(cruxtest.Record{CLS: "0.05"}), none, warning},
		"cls_error":               {"0.15", "vitals.cls", measured(cruxtest.Record{CLS: "0.2"}), warning, fatal},
	}
	rules := audit.Rules()
	for field := range reflect.TypeFor[audit.Thresholds]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		bubble(t, name, func(t *testing.T) {
			test, found := tests[name]
			if !found {
				t.Fatal("the threshold has no test")
			}
			if !slices.ContainsFunc(rules, func(rule audit.Rule) bool {
				return rule.ID == test.rule && slices.Contains(rule.Thresholds, name)
			}) {
				t.Errorf("%s does not list the threshold", test.rule)
			}
			var thresholds audit.Thresholds
			if err := thresholds.Set(name, test.value); err != nil {
				t.Fatal(err)
			}
			before := worstOf(auditSite(t, test.site), test.rule)
			after := worstOf(auditSite(t, test.site, func(s *fixtureSite) { s.thresholds = thresholds }), test.rule)
			if before != test.before || after != test.after {
				t.Errorf("at %s, %s goes from %q to %q; want from %q to %q", test.value, test.rule, before, after, test.before, test.after)
			}
		})
	}
}
