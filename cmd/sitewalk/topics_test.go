package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestTopicsListsTheMapAndOneTopic(t *testing.T) {
	succeed(t, "crawl "+serve(t, demo.Handler()))
	wantText(t, succeed(t, "topics"), "Our bicycles", "/shop/\n", "among 19 indexable pages")
	topics := decode[inventory.TopicMap](t, succeed(t, "topics --json"))[0].Topics
	if one := decode[inventory.Topic](t, succeed(t, "topics --topic 2 --json"))[0]; one.ID != 2 || one.Label != topics[1].Label {
		t.Errorf("topic 2 is %d %q, want %q", one.ID, one.Label, topics[1].Label)
	}
	wantText(t, succeed(t, "topics --topic 1"), "Topic 1: "+topics[0].Label, "(hub)", topics[0].Pages[0].Title)
	if code, _, stderr := command(t, "", "topics", "--topic", "99"); code != exitUsage ||
		!strings.Contains(stderr, "there is no topic 99") {
		t.Errorf("exit code %d: %s", code, stderr)
	}
}

func TestTopicsOfASiteOfOnePage(t *testing.T) {
	succeed(t, "crawl "+serve(t, testsite.HTML("<title>Alone</title>")))
	wantText(t, succeed(t, "topics"), "No topics among 1 indexable page")
	wantText(t, succeed(t, "topics --json"), `"topics": []`, `"ties": []`)
}

func TestAPageThatLinksToNoneOfItsTopicIsNotCalledItsHub(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/{$}", testsite.HTML(`<html lang="en"><a href="/a">one</a> <a href="/b">two</a>`))
	site.Handle("/a", testsite.HTML("<title>Red tents</title><p>canvas poles pegs red"))
	site.Handle("/b", testsite.HTML("<title>Blue tents</title><p>canvas poles pegs blue"))
	succeed(t, "crawl "+serve(t, site))
	wantText(t, succeed(t, "topics --language en"), "none; most central is /")
}
