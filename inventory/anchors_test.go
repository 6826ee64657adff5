package inventory_test

import (
	"fmt"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func (f *fixture) anchorProblems(crawl *archive.Crawl, target string) (result *inventory.AnchorAudit, lines []string) {
	f.Helper()
	result, err := f.Anchors(f.Context(), crawl, inventory.AnchorOptions{Target: target})
	f.must(err)
	for _, p := range result.Problems {
		lines = append(lines,
			fmt.Sprintf("%s %q on %d to %d, as %s>%s", p.Kind, p.Anchor, p.Pages, p.Targets, p.Examples[0].Source, p.Examples[0].Target))
	}
	return result, lines
}

func poorAnchors() Routes {
	return Routes{
		"*": HTML("<p>Text"), "/robots.txt": Text(""), "/sitemap.xml": Status(404), "/old": Redirect("/b"),
		"/": HTML(`<a href="/a">Apples</a> <a href="/b">Guide</a> <a href="/vague">Click here</a> <a href="/z">Zoo</a>
			<a href="/card"><img src="/c.png"></a> <a href="/card">Card</a> <a href="/card">Read more</a>`),
		"/a": HTML(`<a href="/old">guide</a> <a href="/c">Guide</a> <a href="/card">click here!</a> <a href="/"><img src="/l.png"></a>
			<a href="/z">https://example.com/z</a> <a href="/b#part">Apples</a> <a href="https://elsewhere.test/">here</a>`),
	}
}

func TestAnchorProblemsComeWorstFirst(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(poorAnchors())
		ambiguous := `ambiguous "Guide" on 2 to 2, as />/b`
		_, lines := f.anchorProblems(crawl, "")
		wantLines(f.T, lines, `only_generic "" on 1 to 1, as />/vague`, `empty "" on 1 to 1, as /a>/`,
			`generic "click here!" on 2 to 2, as /a>/card`, `bare_url "" on 1 to 1, as /a>/z`, ambiguous)

		result, lines := f.anchorProblems(crawl, "/old")
		wantLines(f.T, lines, ambiguous)
		wantLines(f.T, []string{fmt.Sprint(len(result.Targets), result.Targets[0].Anchors)}, "1 [{Guide 2 2 [/ /a]} {Apples 1 1 [/a]}]")
	})
}

func TestATemplatesAnchorIsOneProblemOrNone(t *testing.T) {
	f, routes := newFixture(t, memory.New()), Routes{"/": HTML(hrefs(Paths(30)...) + hrefs(series("/de/p", 30)...))}
	for i, path := range Paths(30) {
		routes[path] = HTML(
			fmt.Sprintf(`<html lang="en"><a href="/p%d">Next</a> <a href="/p%d"><img src="/left.png"></a> <a href="/de%s">Deutsch</a>`,
				(i+1)%30+1, (i+29)%30+1, path))
		routes["/de"+path] = HTML(`<html lang="de">`)
	}
	result, lines := f.anchorProblems(f.crawl(routes), "")
	wantLines(t, lines, `empty "" on 30 to 30, as /p2>/p1`)
	if examples := result.Problems[0].Examples; len(examples) != 5 {
		t.Errorf("the examples are %v", examples)
	}
}

func TestAnchorsThatWereNotSeenAreUnknown(t *testing.T) {
	for name, options := range map[string]sitewalk.Options{
		"left out": {Exclude: []string{"/c$"}}, "not kept": {Keep: sitewalk.KeepMinimal},
	} {
		f := newFixture(t, memory.New())
		result, lines := f.anchorProblems(f.crawlWith(options, poorAnchors()), "/vague")
		if result.Unknown == "" || len(lines) > 0 && result.Problems[0].Kind != inventory.AnchorGeneric {
			t.Errorf("%s: got %q, and unknown is %q", name, lines, result.Unknown)
		}
	}
}

func TestAnchorsComeAWindowAtATime(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(poorAnchors())
	for options, want := range map[inventory.AnchorOptions]string{
		{Window: inventory.Window{Offset: 2, Limit: 1}}: "generic: 1 of 5, and 1 of 7 targets",
		{Kind: inventory.AnchorBareURL}:                 "bare_url: 1 of 1, and 7 of 7 targets",
	} {
		for range 2 {
			got, err := f.Anchors(t.Context(), crawl, options)
			f.must(err)
			if len(got.Counts) != 5 || got.Problems[0].Examples[0].Source == "" {
				t.Errorf("got %+v", got)
			}
			got.Problems[0].Examples[0].Source = "" // That must not reach the next answer.
			wantLines(t, []string{fmt.Sprintf("%s: %d of %d, and %d of %d targets",
				got.Problems[0].Kind, len(got.Problems), got.ProblemsTotal, len(got.Targets), got.TargetsTotal)}, want)
		}
	}
}
