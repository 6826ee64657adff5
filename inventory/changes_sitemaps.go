package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// compareSitemaps tells of each sitemap that the site gave to only one crawl, in place of all the pages that
// left or joined with it.
func (c *comparison) compareSitemaps(ctx context.Context) error {
	if c.suspicion != "" {
		return nil
	}
	for _, sides := range [][2]*comparedSide{{c.before, c.after}, {c.after, c.before}} {
		with, without := sides[0], sides[1]
		without.unlisted = map[string]bool{}
		lost := map[string]bool{}
		for _, file := range with.Crawl.Sitemaps { // An index comes before the files that it names.
			answer := c.sitemapRefusal(without, with, file)
			withIndex := lost[file.NamedBy] && without.sitemapAt(file.URL) == nil
			if !wasRead(file) || answer == "" && !withIndex {
				continue
			}
			if lost[file.URL] = true; !withIndex {
				c.noteSitemapFile(file, answer, with == c.before)
			}
			entries, err := model.Fetch(ctx, with.Site, file.Entries, codec.ReadSitemap)
			if err != nil {
				return err
			}
			for entry := range entries.All() {
				without.unlisted[entry.URL] = true
			}
		}
	}
	return nil
}

func wasRead(file storage.SitemapFile) bool { return file.URLs+file.Sitemaps > 0 }

func (s *comparedSide) sitemapAt(url string) *storage.SitemapFile {
	if i := slices.IndexFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url }); i >= 0 {
		return &s.Crawl.Sitemaps[i]
	}
	return nil
}

// sitemapRefusal returns what a crawl got in place of a sitemap that the other read, if that tells of the site.
func (c *comparison) sitemapRefusal(s, other *comparedSide, read storage.SitemapFile) string {
	switch file := s.sitemapAt(read.URL); {
	case file == nil && !slices.ContainsFunc(s.Crawl.Sitemaps, wasRead) && s.sitemapDoubt(other) == "":
		return "not named in robots.txt"
	case file == nil, wasRead(*file), c.otherVisitor && !assess.MeansGone(file.Status):
		return ""
	case file.Reason == storage.ReasonNotSitemap:
		return "not a sitemap"
	case file.Reason == storage.ReasonClientError, file.Reason == storage.ReasonServerError:
		return strconv.Itoa(file.Status)
	}
	return ""
}

func (c *comparison) noteSitemapFile(file storage.SitemapFile, answer string, went bool) {
	listing := "a sitemap of " + textutil.Plural(file.URLs, "URL")
	if file.URLs == 0 {
		listing = "an index of " + textutil.Plural(file.Sitemaps, "sitemap")
	}
	subject := changeSubject{ChangedPage: ChangedPage{URL: file.URL, Before: answer, After: listing}}
	tier, says, alike := tierSignal, fmt.Sprintf("is now %s (before: %s)", listing, answer), fmt.Sprintf("appeared (before: %s)", answer)
	if went {
		subject.Before, subject.After = listing, answer
		tier, says, alike = tierStructure, fmt.Sprintf("is gone (now %s): it was %s", answer, listing), fmt.Sprintf("are gone (now %s)", answer)
	}
	note := c.note(ChangeSitemap, tier, subject, says)
	note.alike, note.noun = []string{alike}, "sitemap"
}

// sitemapDoubt returns why a page that a crawl saw in no sitemap may be in one.
func (s *comparedSide) sitemapDoubt(other *comparedSide) string {
	if len(s.Crawl.Sitemaps) == 0 {
		return s.name() + " read no sitemaps"
	}
	cutShort := func(reason storage.Reason) bool {
		return reason == storage.ReasonSitemapUnreadable || reason == storage.ReasonMaxSitemaps || reason == storage.ReasonCancelled
	}
	missed := func(file storage.SitemapFile) bool {
		if file.Reason == "" || assess.MeansGone(file.Status) {
			return false
		}
		wrongGuess := file.NamedBy == "" && slices.Contains([]storage.Reason{storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonOutOfScope}, file.Reason)
		return !wrongGuess || wasRead(*cmp.Or(other.sitemapAt(file.URL), &storage.SitemapFile{}))
	}
	if slices.ContainsFunc(s.Crawl.Incomplete, cutShort) || slices.ContainsFunc(s.Crawl.Sitemaps, missed) {
		return s.name() + " could not read every sitemap"
	}
	return ""
}

// noteSitemap tells of a page that joined or left the sitemaps.
func (c *comparison) noteSitemap(pair pagePair) {
	was, is := pair.before, pair.after
	if was.Graph.InSitemap == is.Graph.InSitemap || c.after.unlisted[was.URL] || c.before.unlisted[is.URL] {
		return
	}
	subject, says, with, without := c.subject(pair, "listed", "not listed"), "left the sitemap", c.before, c.after
	if is.Graph.InSitemap {
		subject, says, with, without = c.subject(pair, "not listed", "listed"), "joined the sitemap", c.after, c.before
	}
	if doubt := without.sitemapDoubt(with); doubt != "" {
		c.noteUnknown(ChangeSitemap, subject, says, doubt)
	} else {
		c.note(ChangeSitemap, tierSignal, subject, says)
	}
}
