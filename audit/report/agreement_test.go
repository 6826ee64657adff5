package report

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestACopyWithACanonicalIsNoNearDuplicate(t *testing.T) {
	page := HTML(`<title>Apples</title><link rel=canonical href=/a><p>` + strings.Repeat("Apples keep well in a cool and dark cellar. ", 30))
	f := crawled(t, Routes{"/": Links("/a", "/b"), "/a": page, "/b": page}, sitewalk.Options{})
	f.audited().report().says("duplicates", "No two pages")
}

func TestAFoldedRuleShowsTheWholeOfAJoinedCause(t *testing.T) {
	d := crawled(t, Routes{"/": Links("/a"), "/a": Links("/", "/x", "/y")}, sitewalk.Options{}).audited().report()
	d.says("fix", "Broken links Broken links on /a: to /x and /y")
}
