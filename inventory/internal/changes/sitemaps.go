package changes

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// SitemapChange is a sitemap that the site gave to only one crawl. It is reported in place of the pages that it lists.
type SitemapChange struct {
	File storage.SitemapFile
	// Answer is what the other crawl got, and Gone is true if that is the later one.
	Answer string
	Gone   bool
}

func (c *Comparison) compareSitemaps(ctx context.Context, with, without *Side) error {
	if c.Suspect != "" {
		return nil
	}
	lost := map[string]bool{}
	for _, file := range with.Crawl.Sitemaps { // An index comes before the files that it names.
		answer := c.sitemapRefusal(without, with, file)
		withIndex := lost[file.NamedBy] && without.sitemapAt(file.URL) == nil
		if !wasRead(file) || answer == "" && !withIndex {
			continue
		}
		lost[file.URL] = true
		if !withIndex {
			c.Sitemaps = append(c.Sitemaps, SitemapChange{file, answer, with == c.Before})
		}
		entries, err := model.Fetch(ctx, with.Site, file.Entries, codec.ReadSitemap)
		if err != nil {
			return err
		}
		for entry := range entries.All() {
			without.Unlisted[entry.URL] = true
		}
	}
	return nil
}

func wasRead(file storage.SitemapFile) bool { return file.URLs+file.Sitemaps > 0 }

func (s *Side) sitemapAt(url string) *storage.SitemapFile {
	if i := slices.IndexFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url }); i >= 0 {
		return &s.Crawl.Sitemaps[i]
	}
	return nil
}

// sitemapRefusal returns what a crawl got in place of a sitemap that the other read, if that reports the site.
func (c *Comparison) sitemapRefusal(s, other *Side, read storage.SitemapFile) string {
	switch file := s.sitemapAt(read.URL); {
	case file == nil && !slices.ContainsFunc(s.Crawl.Sitemaps, wasRead) && s.SitemapUnknown(other) == "":
		return "not named in robots.txt"
	case file == nil, wasRead(*file), c.OtherVisitor && !assess.MeansGone(file.Status):
		return ""
	case file.Reason == storage.ReasonNotSitemap:
		return "not a sitemap"
	case file.Reason == storage.ReasonClientError, file.Reason == storage.ReasonServerError:
		return strconv.Itoa(file.Status)
	}
	return ""
}

// SitemapUnknown returns why a page that a crawl saw in no sitemap may be in one.
func (s *Side) SitemapUnknown(other *Side) string {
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
		absent := []storage.Reason{storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonOutOfScope}
		wrongGuess := file.NamedBy == "" && slices.Contains(absent, file.Reason)
		return !wrongGuess || wasRead(*cmp.Or(other.sitemapAt(file.URL), &storage.SitemapFile{}))
	}
	if slices.ContainsFunc(s.Crawl.Incomplete, cutShort) || slices.ContainsFunc(s.Crawl.Sitemaps, missed) {
		return s.name() + " could not read every sitemap"
	}
	return ""
}
