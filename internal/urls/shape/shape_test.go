package shape

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
)

func TestGroup(t *testing.T) {
	const origin = "https://example.test"
	for _, test := range []struct {
		from, to          string
		noindex, nofollow bool
		want              string
	}{
		{from: "/", to: "/product/7"},
		{from: "/docs/", to: "/docs/start.html"},
		{from: "/en/about", to: "/de/about"},
		{from: "/blog", to: "/blog?page=2"},
		{from: "/blog?page=2", to: "/post", noindex: true},
		{from: "/", to: "/?p=7", want: "address /?p=*"},
		{from: "/forum.php?f=7", to: "/topic.php?t=7", want: "address /topic.php?t=*"},
		{from: "/shop", to: "/shop?orderby=price", want: "variant *?orderby=*"},
		{from: "/", to: "/index.php?view=article&id=3", want: "variant /index.php?id=*&view=article"},
		{from: "/node/7", to: "/node/7/revisions", want: "satellite */revisions"},
		{from: "/post/", to: "/user/login?destination=%2Fpost%2F", want: "satellite /user/login?destination=*"},
		{from: "/wiki/A_b", to: "/wiki/Special:Links/A_b", want: "satellite /wiki/Special:Links/*"},
		{from: "/wiki/A_b", to: "/i.php?title=Special:Login&back=A+b", want: "satellite /i.php?back=*&title=Special:*"},
		{from: "/d.php?id=a:b", to: "/d.php?id=a:b&do=revisions", want: "satellite /d.php?do=revisions&id=*"},
		{from: "/post/", to: "/post/?replytocom=4", nofollow: true, want: "tool *?replytocom=*"},
		{from: "/post/", to: "/go/12", nofollow: true, want: "nofollow /go/*"},
		{from: "/s?q=a", to: "/s?q=a&sort=up", noindex: true, want: "indirect /s?q=*&sort=*"},
		{from: "/s?q=a", to: "/s?q=a&page=2", noindex: true, want: "variant /s?page=*&q=*"},
	} {
		page := &storage.Page{URL: origin + test.from, Outcome: storage.OutcomeOK, Indexable: !test.noindex}
		group := NewSource(page, false).Group(origin+test.to, test.nofollow)
		if got := strings.Replace(group.Name(), origin, "", 1); got != test.want || GroupNamed(group.Name()) != group {
			t.Errorf("%s on %s: got %q, want %q", test.to, test.from, got, test.want)
		}
	}
}
