package audit_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/audit"
)

// fixture is a few edits of a healthy site, and all that its audit should find.
type fixture struct {
	name  string
	edits []edit
	// urls are where the rule under test fires, and says is part of what it says there.
	urls []string
	says string
	// severity is the worst of its findings', if that is not the rule's own.
	severity audit.Severity
	// others are the findings of other rules, as "rule url".
	others []string
	// causes, if set, is how many causes all findings have between them.
	causes int
	// unknown is part of the reason for which the rule is unknown for some URLs.
	unknown string
}

// fixtures holds fixtures by the ID of the rule that they test.
type fixtures map[string][]fixture

// trip is a site on which the rule fires, at /a unless [fixture.at] says otherwise.
func trip(name, says string, edits ...edit) fixture {
	return fixture{name: name, edits: edits, urls: []string{"/a"}, says: says}
}

// miss is a site on which the rule runs and finds nothing, but only just.
func miss(name string, edits ...edit) fixture { return fixture{name: name, edits: edits} }

func (f fixture) at(urls ...string) fixture { f.urls = urls; return f }

func (f fixture) as(severity audit.Severity) fixture { f.severity = severity; return f }

func (f fixture) withCauses(n int) fixture { f.causes = n; return f }

func (f fixture) unknownFor(reason string) fixture { f.unknown = reason; return f }

// also names another rule that rightly fires, and where.
func (f fixture) also(rule string, urls ...string) fixture {
	f.others = slices.Concat(f.others, findingsAt(rule, urls...))
	return f
}

func findingsAt(rule string, urls ...string) (findings []string) {
	for _, url := range urls {
		findings = append(findings, rule+" "+url)
	}
	return findings
}

func allFixtures() fixtures {
	all := fixtures{}
	for _, family := range []fixtures{
		httpFixtures(), redirectFixtures(), securityFixtures(), linkFixtures(),
		graphFixtures(), urlFixtures(), indexFixtures(), robotsFixtures(),
		aiFixtures(), canonicalFixtures(), hreflangFixtures(), markupFixtures(), titleFixtures(), contentFixtures(), dataFixtures(),
		softNotFoundFixtures(), structureFixtures(), stagingFixtures(), sitemapFixtures(), changeFixtures(), vitalsFixtures(),
		assetFixtures(), outsideFixtures(),
	} {
		maps.Copy(all, family)
	}
	for id, more := range outsideTargetFixtures() {
		all[id] = append(all[id], more...)
	}
	return all
}

func TestEveryRuleHasATripAndANearMiss(t *testing.T) {
	all, trips, misses := allFixtures(), 0, 0
	for _, rule := range audit.Rules() {
		own := all[rule.ID]
		tripping := len(slices.DeleteFunc(slices.Clone(own), func(f fixture) bool { return f.urls == nil }))
		if tripping == 0 || tripping == len(own) {
			t.Errorf("%s has %d trips and %d near misses, and needs one of each", rule.ID, tripping, len(own)-tripping)
		}
		trips += tripping
		misses = misses + len(own) - tripping
		delete(all, rule.ID)
	}
	for id := range all {
		t.Errorf("there are fixtures for %s, which is no rule", id)
	}
	t.Logf("%d trips and %d near misses", trips, misses)
}

func TestRules(t *testing.T) {
	all := allFixtures()
	for _, rule := range audit.Rules() {
		for _, f := range all[rule.ID] {
			bubble(t, rule.ID+"/"+f.name, func(t *testing.T) { f.check(t, rule, auditSite(t, f.edits...)) })
		}
	}
}

// bubble runs a subtest under testing/synctest, where waiting takes no real time.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func (f fixture) check(t *testing.T, rule audit.Rule, result *audit.Result) {
	wantFindings(t, result, slices.Concat(findingsAt(rule.ID, f.urls...), f.others)...)
	if f.causes != 0 && len(result.Causes) != f.causes {
		t.Errorf("got %d causes, want %d", len(result.Causes), f.causes)
	}
	if f.unknown != "" {
		wantUnknown(t, result, rule.ID, f.unknown)
	}
	if f.urls == nil {
		if got := result.Rule(rule.ID); got.Status != audit.RulePassed && f.unknown == "" {
			t.Errorf("the rule's status is %s, want passed; unknown: %v", got.Status, got.Unknown)
		}
		return
	}
	if said := saidBy(result, rule.ID); f.says == "" || !strings.Contains(said, f.says) {
		t.Errorf("the rule says:\n%swant %q in that", said, f.says)
	}
	if got, want := worstOf(result, rule.ID), cmp.Or(f.severity, rule.Severity); got != want {
		t.Errorf("got the severity %q, want %q", got, want)
	}
}

// wantFindings checks all of an audit's findings, given as "rule url" in any order.
func wantFindings(t *testing.T, result *audit.Result, want ...string) {
	t.Helper()
	var got []string
	messages := map[string]string{}
	for finding := range result.Findings() {
		name := finding.Rule + " " + shortURL(finding.URL)
		got = append(got, name)
		messages[name] = finding.Message
	}
	if diff := gocmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		maps.DeleteFunc(messages, func(name, _ string) bool { return slices.Contains(want, name) })
		t.Errorf("findings (-want +got):\n%sthe unwanted ones say %q", diff, messages)
	}
}

// wantUnknown checks that a rule is unknown, and gives a reason.
func wantUnknown(t *testing.T, result *audit.Result, id, reason string) {
	t.Helper()
	rule := result.Rule(id)
	if rule.Status != audit.RuleUnknown ||
		!slices.ContainsFunc(rule.Unknown, func(u audit.Unknown) bool { return strings.Contains(u.Reason, reason) }) {
		t.Errorf("%s is %s, for the reasons %v; want unknown, because %q", id, rule.Status, rule.Unknown, reason)
	}
}

// saidBy returns a line of "message; evidence" for each of a rule's findings.
func saidBy(result *audit.Result, id string) string {
	var said strings.Builder
	for finding := range result.Findings() {
		if finding.Rule == id {
			said.WriteString(finding.Message + "; " + finding.Evidence + "\n")
		}
	}
	return said.String()
}

// worstOf returns the worst severity among a rule's findings, or "" if it has none.
func worstOf(result *audit.Result, id string) (worst audit.Severity) {
	for finding := range result.Findings() {
		if finding.Rule == id && finding.Severity.AtLeast(worst) {
			worst = finding.Severity
		}
	}
	return worst
}

// Rules that are not listed here are notices.
func TestRuleSeverities(t *testing.T) {
	want := map[string]audit.Severity{}
	for severity, ids := range map[audit.Severity]string{
		audit.Error: `
			http.4xx http.5xx http.no-response http.html-size http.empty redirect.loop redirect.broken link.broken link.local
			index.noindex-home canonical.off-site index.noindex-sitewide robots.unreachable robots.blocks-all canonical.conflict
			canonical.invalid canonical.bad-target canonical.chain head.tag-outside title.missing hreflang.invalid hreflang.no-return
			hreflang.bad-target hreflang.conflict sitemap.unreadable sitemap.too-big schema.parse security.http security.form
			ai.empty-shell change.indexability asset.broken asset.wrong-type`,
		audit.Warning: `
			link.soft-404
			http.soft-404 http.refused redirect.chain redirect.downgrade link.malformed link.uncrawlable graph.orphan graph.isolated
			graph.nofollow-only graph.dead-end graph.deep index.nofollow index.conflict index.blocked-resource index.snippet-limited
			robots.syntax canonical.to-redirect canonical.scheme canonical.to-home canonical.unlinked canonical.with-noindex
			head.closed-early html.viewport html.lang title.multiple title.duplicate description.multiple h1.missing
			content.exact-duplicate content.near-duplicate content.url-variant content.placeholder content.mojibake
			hreflang.lang-mismatch hreflang.relative sitemap.missing sitemap.bad-url sitemap.out-of-scope schema.required url.trap
			security.mixed security.http-link security.tls ai.search-bot-blocked change.robots change.content-lost vitals.lcp vitals.inp
			vitals.cls link.staging business.missing business.conflict asset.heavy-page outside.broken outside.homepage`,
	} {
		for id := range strings.FieldsSeq(ids) {
			want[id] = severity
		}
	}
	for _, rule := range audit.Rules() {
		if severity := cmp.Or(want[rule.ID], audit.Notice); rule.Severity != severity {
			t.Errorf("%s has the severity %s, want %s", rule.ID, rule.Severity, severity)
		}
	}
}
