package main

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAFixAndAWaiverFromStartToEnd(t *testing.T) {
	url, instead := serveChanging(t)
	untitled := testsite.HTML(`<p>This is page<a href="/">Home</a>`)
	instead.Store(&testsite.Routes{"/p1": untitled, "/p2": untitled})
	succeed(t, "crawl "+url)
	succeed(t, "segment add One /p1$")
	succeed(t, "segment add Two /p2$")
	const waive = "fix waive title.missing --reason frames --until 9d"
	wantText(t, succeed(t, waive+" --segment One"), `this finding on this page of the segment "One"`, "At /p1")
	wantText(t, succeed(t, waive+" --segment Two --add"), "these 2 findings on 2 pages, and no later ones")
	exitsWith(t, waive+" --segment One --reach future", 2)
	wantText(t, succeed(t, "fix extend title.missing --until 9000-01-01"), "Until 9000-01-01: frames")
	succeed(t, "fix open title.missing")
	wantText(t, succeed(t, "fix note title.missing --note Sam"), "Note: Sam")

	instead.Store(&testsite.Routes{"/p1": untitled})
	wantText(t, succeed(t, "crawl "+url), "1 gone while waived")
	wantText(t, succeed(t, "fix show title.missing"), "Crawl 2: still there", "Crawl 2 saw 1 of its findings", "(fixed)", "(waived) (tracked)")
	wantText(t, succeed(t, "fix unwaive title.missing"), "Took back the waiver")
	wantText(t, succeed(t, "fix close title.missing"), "keeps its history")
	wantText(t, succeed(t, "fix list"), "There are no fixes")
	wantText(t, succeed(t, "fix list --closed"), "as still there", "taken back")
	wantText(t, succeed(t, "fix extend title.missing --until 9d"), "waived ", "these 2 findings")
	wantText(t, succeed(t, "fix reopen title.missing"), "Note: Sam")
	wantExit(t, "fix reopen title.long", exitFailed, "fix list --closed")
}
