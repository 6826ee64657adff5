package report

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// linkingTo is a site whose homepage has a title and some dead links.
func linkingTo(title string, dead ...string) Routes {
	page := "<title>" + title + "</title><a href=/a>A</a>"
	for _, path := range dead {
		page += "<a href=" + path + ">Dead</a>"
	}
	return Routes{"/": HTML(page), "/a": HTML("<title>Page A of the site</title>"), "*": Status(http.StatusNotFound)}
}

func TestAnotherBaselineChangesBothComparisonsAndStoresNothing(t *testing.T) {
	f := crawled(t, linkingTo("The title of spring", "/old"), sitewalk.Options{}).audited()
	spring := f.crawl
	for range 2 {
		f.recrawled(linkingTo("The title of summer", "/new"), sitewalk.Options{}).audited()
	}
	d := f.reportWith(Options{Baseline: spring}, defaultLimits())
	d.says("changes", "Compared with crawl 1", "new finding", "/new", "resolved", "/old")
	d.says("what-changed", "Since crawl 1", "The title of spring")
	d.neverSays("changes", "custom rule")
	if !strings.Contains(d.source, "Crawl 3, compared with crawl 1") {
		t.Error("its top does not name the baseline")
	}

	d = f.report()
	d.says("changes", "Compared with crawl 2", "No new findings", "None resolved")
	d.neverSays("what-changed", "spring")

	for _, options := range []Options{{Baseline: f.crawl}, {Baseline: twiceCrawledAs(t, "other").crawl}} {
		if _, err := Make(t.Context(), f.store, f.crawl, options); !errors.Is(err, sitewalk.ErrInvalid) {
			t.Errorf("crawl %d of %s as the baseline gave %v", options.Baseline.ID, options.Baseline.Site, err)
		}
	}
}

func TestAnotherBaselineKeepsCustomFindingsAndWaivers(t *testing.T) {
	rules := []audit.Rule{onEveryPage("test.a", audit.Error, 1), onEveryPage("test.b", audit.Error, 1)}
	options := audit.Options{Disable: []string{"link.broken"}}
	f := crawled(t, linkingTo("The title of spring"), sitewalk.Options{}).auditedWith(options, rules...)
	spring := f.crawl
	for range 2 {
		f.recrawled(linkingTo("The title of summer", "/new"), sitewalk.Options{}).auditedWith(options, rules...)
	}
	_, err := audit.Waive(t.Context(), f.store, f.result, "test.b", "By design", time.Now().Add(time.Hour))
	must(t, err)
	d := f.reportWith(Options{Baseline: spring}, defaultLimits())
	d.says("fix", "Title of test.a")
	d.neverSays("fix", "test.b", "link.broken")
	d.says("tracking", "1 cause with waived findings")
	d.says("changes", "2 custom rules not compared", "None resolved")
}

func TestACauseThatOnlyAnotherBaselineGivesCannotBeTracked(t *testing.T) {
	f := crawled(t, linkingTo("The title of spring"), sitewalk.Options{}).audited()
	spring, hidden := f.crawl, linkingTo("The title of spring")
	hidden["/a"] = HTML("<title>Page A of the site</title><meta name=robots content=noindex>")
	for range 2 {
		f.recrawled(hidden, sitewalk.Options{}).audited()
	}
	stored, untracked := causeIDs(f.result), 0
	for _, list := range f.reportWith(Options{Baseline: spring}, defaultLimits()).data().Lists {
		for _, cause := range list.Causes {
			if list.Kind == listOpen && cause.Untracked {
				untracked++
			} else if list.Kind == listOpen && !stored[cause.ID] {
				t.Errorf("it offers to track %s", cause.ID)
			}
		}
	}
	if untracked != 1 {
		t.Errorf("%d causes cannot be tracked, want the page that turned noindex", untracked)
	}
}

func TestAWaivedFindingThatIsGoneIsNotResolved(t *testing.T) {
	f := crawled(t, linkingTo("The title of spring", "/old"), sitewalk.Options{}).audited()
	_, err := audit.Waive(t.Context(), f.store, f.result, "link.broken", "By design", time.Now().Add(time.Hour))
	must(t, err)
	f.recrawled(linkingTo("The title of spring"), sitewalk.Options{}).audited().report().
		says("changes", "None resolved", "Not counted: 1 waived finding that is gone")
}
