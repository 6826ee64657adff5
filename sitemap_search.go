package sitewalk

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// sitemapSearch reads a crawl's sitemaps. A resumed one goes the same way, with the files that are stored.
type sitemapSearch struct {
	*run
	searched map[string]bool // origins
	seen     map[string]bool // URLs, first and final
	perHost  map[string]int
	before   []storage.SitemapFile // the previous crawl's
}

// read queues what the sitemaps of some origins name, and what was held back for them. Origins that were begun come first.
func (s *sitemapSearch) read(ctx context.Context, origins ...string) error {
	var begun []string
	for _, file := range s.journal.Crawl.Sitemaps {
		begun = append(begun, file.Origin)
	}
	for _, origin := range append(begun, origins...) {
		if s.options.Order == OrderLinksOnly || s.searched[origin] {
			continue
		}
		s.report(PhaseSitemaps, nil)
		if err := s.search(ctx, origin); err != nil {
			return err
		}
	}
	s.frontier.release(storage.HoldSitemaps)
	s.write(storage.Batch{})
	return nil
}

// search reads the sitemaps of an origin's robots.txt, or else /sitemap.xml, those in the start page's folders,
// and those that they name.
func (s *sitemapSearch) search(ctx context.Context, origin string) error {
	s.searched[origin] = true
	policy, err := s.robots.policy(ctx, origin)
	if err != nil {
		return err
	}
	var queue []storage.SitemapFile
	host, queued := urls.BareHost(origin), map[string]bool{}
	enqueue := func(file storage.SitemapFile) {
		file.URL = cmp.Or(s.frontier.copyOf(file.URL), file.URL)
		// Twice the limit leaves room for files that turn out to have been read under another URL.
		if !queued[file.URL] && !s.seen[file.URL] && !over(len(queued)/2, s.options.MaxSitemaps) {
			file.Origin = origin
			queued[file.URL] = true
			queue = append(queue, file)
		}
	}
	for _, file := range namedSitemaps(policy, origin) {
		file.URL = storableURL(s.secrets, file.URL)
		enqueue(file)
	}
	for guesses := s.folderGuesses(origin); len(queue)+len(guesses) > 0; queue = queue[1:] {
		if len(queue) == 0 {
			// A guess comes last, and is not worth the limit or a second sitemap in that folder.
			if s.hasSitemapIn(urls.Folder(guesses[0])) || over(s.perHost[host]+1, s.options.MaxSitemaps) {
				break
			}
			queue, guesses = []storage.SitemapFile{{URL: guesses[0], Origin: origin}}, guesses[1:]
		}
		file := queue[0]
		if s.seen[file.URL] {
			continue
		}
		s.perHost[host]++
		if over(s.perHost[host], s.options.MaxSitemaps) {
			s.journal.RecordUnread(storage.ReasonMaxSitemaps)
			break
		}
		entries, err := s.load(ctx, &file)
		if err != nil {
			return err
		}
		s.seen[file.URL], s.seen[file.FinalURL] = true, true
		if file.Sitemaps == 0 {
			continue
		}
		for entry := range entries.All() {
			if entry.IsSitemap {
				enqueue(storage.SitemapFile{URL: entry.URL, NamedBy: file.URL})
			}
		}
	}
	return nil
}

// maxFolderGuesses is how many folders, from the root down, may hold the sitemap of a site that starts in a folder.
const maxFolderGuesses = 3

// folderGuesses returns where a site such as /project/ may have a sitemap on an origin, nearest to its start page first.
func (s *sitemapSearch) folderGuesses(origin string) (guesses []string) {
	home := s.journal.Crawl.Home
	if urls.Origin(home) != origin {
		return nil
	}
	for end := len(origin) + 1; end < len(urls.Folder(home)) && len(guesses) < maxFolderGuesses; end++ {
		if home[end] == '/' {
			guesses = append(guesses, home[:end]+"/sitemap.xml")
		}
	}
	slices.Reverse(guesses)
	return guesses
}

// hasSitemapIn reports whether the search has come to a sitemap in or under a folder.
func (s *sitemapSearch) hasSitemapIn(folder string) bool {
	return slices.ContainsFunc(s.journal.Crawl.Sitemaps, func(file storage.SitemapFile) bool {
		return s.seen[file.URL] && file.URLs+file.Sitemaps > 0 && strings.HasPrefix(cmp.Or(file.FinalURL, file.URL), folder)
	})
}

// isWrongGuess reports whether a guess in a folder found no sitemap of its own, where the crawl before had none either.
func (s *sitemapSearch) isWrongGuess(file *storage.SitemapFile, entries codec.Sitemap) bool {
	if file.NamedBy != "" || urls.Path(file.URL) == "/sitemap.xml" {
		return false
	}
	if len(entries) > 0 {
		hash := entries.Blob().Hash
		return slices.ContainsFunc(s.journal.Crawl.Sitemaps, func(other storage.SitemapFile) bool { return other.Entries == hash })
	}
	wasThere := func(earlier storage.SitemapFile) bool {
		return earlier.URL == file.URL && (earlier.Reason == "" || mayHideEntries(earlier.Reason))
	}
	return !slices.ContainsFunc(s.before, wasThere)
}

func storableURL(secrets secret.Set, url string) string { return urls.Cut(secrets.Masked(url)) }

func namedSitemaps(policy *robotsPolicy, origin string) (files []storage.SitemapFile) {
	for _, named := range policy.robots.Sitemaps {
		file := storage.SitemapFile{URL: urls.NewBase(policy.file.URL).ResolveWeb(named), NamedBy: policy.file.URL}
		if !isAbsolute(named) {
			file.Warnings = []string{"robots.txt names it by a relative URL"}
		}
		if file.URL != "" {
			files = append(files, file)
		}
	}
	if files == nil {
		return []storage.SitemapFile{{URL: origin + "/sitemap.xml"}}
	}
	return files
}

// load fills in a sitemap's record and returns its entries. One that the crawl lacks is fetched and saved.
func (s *sitemapSearch) load(ctx context.Context, file *storage.SitemapFile) (codec.Sitemap, error) {
	crawl := &s.journal.Crawl
	if i := slices.IndexFunc(crawl.Sitemaps, func(kept storage.SitemapFile) bool { return kept.URL == file.URL }); i >= 0 {
		*file = crawl.Sitemaps[i]
		if file.Sitemaps == 0 {
			return nil, nil // Its pages were queued with it.
		}
		return storeio.Fetch(ctx, s.journal.Contents(), file.Entries, codec.ReadSitemap)
	}
	entries, err := s.fetchPastGate(ctx, file)
	if err != nil || s.isWrongGuess(file, entries) {
		return nil, err
	}
	if mayHideEntries(file.Reason) {
		s.journal.RecordUnread(storage.ReasonSitemapUnreadable)
	}
	for entry := range entries.All() {
		if entry.IsSitemap {
			file.Sitemaps++
		} else {
			file.URLs++
			file.Translated += min(len(entry.Translations), 1)
			s.frontier.addFromSitemap(entry.URL, file.URL)
		}
	}
	var batch storage.Batch
	if len(entries) > 0 {
		batch.Blobs = []storage.Blob{entries.Blob()}
		file.Entries = batch.Blobs[0].Hash
	}
	crawl.Sitemaps = append(crawl.Sitemaps, *file)
	s.write(batch)
	return entries, nil
}

// fetchPastGate fetches a sitemap, and again with the start page's cookies if it is refused or leads to a page without them.
func (s *sitemapSearch) fetchPastGate(ctx context.Context, file *storage.SitemapFile) (codec.Sitemap, error) {
	again, pass := *file, s.walker.Pass.Cookies
	entries, err := s.fetch(ctx, file, s.cookies)
	turnedBack := walk.IsRefusal(file.Status, file.Reason) || file.Reason == storage.ReasonTooManyRedirects ||
		file.Reason == storage.ReasonNotSitemap && file.FinalURL != ""
	if err != nil || !turnedBack || s.cookies != nil || pass.For(file.URL) == "" {
		return entries, err
	}
	*file = again
	return s.fetch(ctx, file, pass)
}

func (s *sitemapSearch) fetch(ctx context.Context, file *storage.SitemapFile, cookies *fetch.Cookies) (entries codec.Sitemap, err error) {
	var reader *SitemapReader
	limit := s.options.MaxSitemapBytes
	get := func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if s.seen[req.URL] {
			return &fetch.Response{Status: http.StatusOK}, nil // It redirects to one that has been read.
		}
		if failure := cmp.Or(s.scope.admitStart(req.URL), checkAssetName(req.URL)); failure != nil {
			return &fetch.Response{Failure: failure}, nil
		}
		req.Read = func(resp *fetch.Response, body io.Reader) error {
			reader = NewSitemapReader(body, req.URL)
			entries = nil
			reader.MaxBytes = limit
			for entry, err := range reader.Entries() {
				if err != nil {
					return err
				}
				if !entry.IsSitemap {
					entry.URL = s.scope.clean(entry.URL)
				}
				entry.URL = storableURL(resp.Secrets, entry.URL)
				for i, translation := range entry.Translations {
					entry.Translations[i] = storage.Translation{
						Hreflang: resp.Secrets.Masked(translation.Hreflang),
						URL:      storableURL(resp.Secrets, s.scope.clean(translation.URL)),
					}
				}
				// Relative entries can come to far more than the file.
				entries.Add(entry)
				if over(int64(len(entries))/2, limit) {
					return fetch.TooLarge(limit)
				}
			}
			return nil
		}
		return s.get(ctx, req)
	}
	request := fetch.Request{URL: file.URL, Accept: "application/xml,text/xml,*/*;q=0.5", Cookies: cookies}
	final, status, failure, err := fetch.Follow(ctx, request, s.options.MaxRedirects, get)
	if err != nil {
		return nil, err
	}
	file.Status = status
	if final != file.URL {
		file.FinalURL = final
	}
	if reader != nil {
		file.Size = reader.body.N
		file.Warnings = append(file.Warnings, reader.warnings...)
	}
	if failure != nil {
		file.Reason = failure.Reason
		file.Detail = s.detail(failure)
	}
	return entries, nil
}

// mayHideEntries reports whether search engines may get more from a sitemap that failed for a reason than the crawl did.
func mayHideEntries(reason storage.Reason) bool {
	switch reason {
	case storage.ReasonServerError, storage.ReasonTimeout, storage.ReasonConnection,
		storage.ReasonMaxBytes, storage.ReasonBadResponse, storage.ReasonBadHeader,
		storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp, storage.ReasonProxy:
		return true
	default:
		return false
	}
}
