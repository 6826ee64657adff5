package preview

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// blanketPercent is the share of a preview's pages that a blanket covers. A few static files may escape a CMS's setting.
const blanketPercent = 95

// hiding are the directives that a blanket may have. Without one of the first three there is none.
var hiding = []string{"none", "noindex", "nofollow", "noarchive", "nosnippet", "noimageindex"}

// directive is one word of a robots tag.
type directive struct {
	inHeader    bool
	agent, word string
}

// blanket is the directives that keep a whole preview out of search, and the name by which it was crawled.
type blanket struct {
	directives map[directive]bool
	agent      string
}

func (b blanket) names() (names []storage.Blanket) {
	for _, name := range []storage.Blanket{storage.BlanketNoindex, storage.BlanketNofollow} {
		for d := range b.directives {
			if d.word == "none" || d.word == string(name) {
				names = append(names, name)
				break
			}
		}
	}
	return names
}

func (c *crawlCopy) findBlanket(ctx context.Context) error {
	options, err := storeio.Options[sitewalk.Options](&c.source.Crawl)
	if err != nil {
		return err
	}
	site, err := model.Of(ctx, c.source)
	if err != nil {
		return err
	}
	pages := model.Filter(site.HTMLPages(), func(page *model.Row) bool { return c.own.holds(page.URL) && !page.Utility() })
	home := site.Landing(c.source.Home)
	if home != nil && !slices.ContainsFunc(hiding[:3], func(word string) bool { return slices.Contains(home.Robots, word) }) {
		return nil
	}
	counts := map[directive]int{}
	for page, err := range site.Read(ctx, pages, model.Details) {
		if err != nil {
			return err
		}
		for d := range hidingIn(page.Details.Robots) {
			counts[d]++
		}
	}
	found := blanket{directives: map[directive]bool{}, agent: strings.ToLower(options.UserAgent.Name)}
	for d, count := range counts {
		if 100*count >= blanketPercent*len(pages) {
			found.directives[d] = true
		}
	}
	if found.names() != nil {
		c.blanket = found
	}
	return nil
}

func hidingIn(tags []storage.RobotsTag) map[directive]bool {
	found := map[directive]bool{}
	for _, tag := range tags {
		for _, word := range tag.Directives {
			if slices.Contains(hiding, word) {
				found[directive{tag.Source == storage.SourceHeader, tag.Agent, word}] = true
			}
		}
	}
	return found
}

// lift takes the blanket off a page, once: a second tag that says the same is the page's own.
//
// A CMS writes its blanket in place of the page's own meta tag, which the preview then cannot show. The page is taken to keep
// what it has on the live site, and else to stay out of search if it is a utility page or hides itself in further ways.
func (c *crawlCopy) lift(page *storage.Page, details *storage.Details, wasUtility bool) {
	if c.blanket.directives == nil {
		return
	}
	lifted, masked := map[directive]bool{}, false
	var tags []storage.RobotsTag
	for _, tag := range details.Robots {
		tag.Directives = slices.DeleteFunc(tag.Directives, func(word string) bool {
			d := directive{tag.Source == storage.SourceHeader, tag.Agent, word}
			if !c.blanket.directives[d] || lifted[d] {
				return false
			}
			lifted[d] = true
			masked = masked || !d.inHeader
			return true
		})
		if len(tag.Directives) > 0 {
			tags = append(tags, tag)
		}
	}
	var kept []string
	if live := c.liveRow(page.URL); live.OK() && masked {
		shown := record.DirectivesFor(c.blanket.agent, tags)
		kept = slices.DeleteFunc(slices.Clone(live.Robots), func(word string) bool {
			return slices.Contains(shown, word) || shown != nil && !lifted[directive{word: word}]
		})
	} else if lifted[directive{word: "noindex"}] && (wasUtility || len(hidingIn(tags)) > 0) {
		kept = []string{"noindex"}
	}
	if len(kept) > 0 {
		tags = append(tags, storage.RobotsTag{Directives: kept, Source: storage.SourceHead})
	}
	details.Robots = tags
	page.Robots = record.DirectivesFor(c.blanket.agent, tags)
	if !slices.ContainsFunc(tags, func(tag storage.RobotsTag) bool { return tag.Source == storage.SourceHeader }) {
		page.Header.Del("X-Robots-Tag")
	}
}

func (c *crawlCopy) liveRow(url string) *model.Row {
	if c.livePages == nil {
		return nil
	}
	return c.livePages.Row(url)
}
