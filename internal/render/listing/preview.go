package listing

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// BaselineName names the crawl that an audit is compared with, as in "crawl 3" or "crawl 3 of example.com".
func BaselineName(result *audit.Result) string {
	if result.Preview != nil {
		return fmt.Sprintf("crawl %d of %s", result.Baseline, textutil.Printable(result.Preview.Against))
	}
	return fmt.Sprintf("crawl %d", result.Baseline)
}

// Preview says where a preview is shown, what was set aside and what it could not show. For nil it says nothing.
func Preview(preview *storage.Preview) (sentences []string) {
	if preview == nil {
		return nil
	}
	sentences = append(sentences, textutil.Printable(fmt.Sprintf("%s is shown as if published at %s.", preview.URL, preview.LiveURL)))
	words := map[storage.Blanket]string{
		storage.BlanketNoindex: "the noindex on all of its pages", storage.BlanketNofollow: "the nofollow on all of its pages",
		storage.BlanketRobots: "its robots.txt", storage.BlanketSitemap: "its lack of a sitemap",
	}
	var aside []string
	for _, blanket := range preview.SetAside {
		aside = append(aside, words[blanket])
	}
	if aside != nil {
		sentences = append(sentences, "Set aside: "+textutil.List(aside)+". Make sure that the release does not publish that.")
	}
	const onlyLive = " that only the live sitemap or a link to the live address leads to."
	if preview.Borrowed > 0 {
		sentences = append(sentences, "Not read, and taken to stay as on the live site: "+textutil.Plural(preview.Borrowed, "page")+onlyLive)
	}
	if preview.Unread > 0 {
		sentences = append(sentences, "Not read: "+textutil.Plural(preview.Unread, "URL")+onlyLive)
	}
	return sentences
}
