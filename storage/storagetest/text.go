package storagetest

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// textPage is an ok page's title, H1 and text.
type textPage struct{ url, title, h1, text string }

// withTexts returns a batch of pages with their blobs.
func withTexts(texts ...textPage) (b storage.Batch) {
	for _, t := range texts {
		page := storage.Page{URL: t.url, FinalURL: t.url, Outcome: storage.OutcomeOK, Title: t.title, H1: t.h1}
		if t.text != "" {
			text := blob(storage.BlobText, storage.Hash(fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(t.text)))))
			text.Text, page.Blobs.Text = t.text, text.Hash
			b.Blobs = append(b.Blobs, text)
		}
		b.Pages = append(b.Pages, page)
	}
	return b
}

func (s *suite) textIndex() storage.TextIndex {
	index, ok := s.reader.(storage.TextIndex)
	if !ok {
		s.Skip("the adapter has no text index, which is optional")
	}
	return index
}

// search returns the matches for phrases, of which one that starts with a plus is required.
func (s *suite) search(crawl int64, limit int, phrases ...string) []storage.TextMatch {
	s.Helper()
	query := storage.TextQuery{Limit: limit}
	for _, phrase := range phrases {
		text, required := strings.CutPrefix(phrase, "+")
		query.Phrases = append(query.Phrases, storage.TextPhrase{Text: text, Required: required})
	}
	matches, err := s.textIndex().SearchText(s.Context(), site, crawl, query)
	s.must(err, fmt.Sprintf("SearchText for %q", phrases))
	for i, match := range matches {
		if !(match.Score > 0) || i > 0 && match.Score > matches[i-1].Score {
			s.Errorf("the scores for %q are not above zero and falling: %v", phrases, matches)
		}
	}
	return matches
}

func matchURLs(matches []storage.TextMatch) []string {
	return mapped(matches, func(match storage.TextMatch) string { return match.URL })
}

// wantFound checks which pages a search finds, in any order.
func (s *suite) wantFound(crawl int64, phrases []string, want ...string) {
	s.Helper()
	got := matchURLs(s.search(crawl, highLimit, phrases...))
	slices.Sort(got)
	equal(s, fmt.Sprintf("the pages of crawl %d with %q", crawl, phrases), got, want)
}

var textChecks = []check{
	{"TextIndex finds words and phrases", func(s *suite) {
		b := withTexts(
			textPage{"a", "Red bell", "", "green lamp"}, textPage{"b", "", "Lamp, red!", "bell"},
			textPage{"c", "", "", "今日の東京は晴れ"}, textPage{"d", "Wheel", "", ""}, textPage{"broken", "Red", "", "bell"})
		b.Pages[4].Outcome = storage.OutcomeBroken
		s.commit(s.acquire(site), 1, b)
		s.wantFound(1, []string{"RED"}, "a", "b")
		s.wantFound(1, []string{"green", "wheel", "absent"}, "a", "d")
		s.wantFound(1, []string{"red bell"}, "a")
		s.wantFound(1, []string{"lamp-red"}, "b")
		s.wantFound(1, []string{"+bell", "+green", "wheel"}, "a")
		s.wantFound(1, []string{"+absent", "red"})
		s.wantFound(1, []string{"東京"}, "c")
		s.wantFound(1, []string{"京東"})
		for _, awkward := range []string{`"wheel`, `wheel'`, `-wheel*`, `(wheel):`, `^wheel\`, `!wheel & |`, `%wheel_`} {
			s.wantFound(1, []string{awkward}, "d")
		}
		s.wantFound(2, []string{"red"})
		ended, end := context.WithCancel(s.Context())
		end()
		_, err := s.textIndex().SearchText(ended, site, 1, storage.TextQuery{Phrases: []storage.TextPhrase{{Text: "red"}}, Limit: 1})
		s.wantError(err, context.Canceled, "SearchText after its context has ended")
	}},
	{"TextIndex ranks a site's pages without regard to other sites", func(s *suite) {
		s.commit(s.acquire(site), 1, withTexts(
			textPage{"d", "x", "y", "bell z"}, textPage{"c", "x", "y", "bell z"}, textPage{"e", "bell", "y", "x z"},
			textPage{"f", "x", "lamp", "y z"}, textPage{"b", "x", "y", "lamp z"},
			textPage{"g", "x", "y", "wheel spoke"}, textPage{"a", "x", "y", "wheel z"}))
		equal(s, "a title, and then equals in order", matchURLs(s.search(1, highLimit, "bell")), []string{"e", "c", "d"})
		equal(s, "the first two", matchURLs(s.search(1, 2, "bell")), []string{"e", "c"})
		equal(s, "an H1", matchURLs(s.search(1, highLimit, "lamp")), []string{"f", "b"})
		alone := s.search(1, highLimit, "+wheel", "spoke")
		equal(s, "more of the phrases", matchURLs(alone), []string{"g", "a"})
		s.commit(s.acquire(otherSite), 1, withTexts(textPage{"theirs", "wheel", "spoke", "wheel"}))
		equal(s, "the matches once another site has the words", s.search(1, highLimit, "+wheel", "spoke"), alone)
	}},
	{"TextIndex follows recrawls and deletions", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1,
			withTexts(textPage{"kept", "", "", "bell"}, textPage{"edited", "", "", "draft"}, textPage{"gone", "", "", "lamp"}))
		s.commit(lease, 1, withTexts(textPage{"edited", "", "", "old"}))
		second := withTexts(textPage{"kept", "", "", "bell"}, textPage{"edited", "", "", "new"})
		second.Blobs[0].Data, second.Blobs[0].Text = nil, "" // as after a 304
		s.commit(lease, 2, second)
		s.wantFound(1, []string{"draft", "new"})
		s.wantFound(1, []string{"old", "lamp"}, "edited", "gone")
		s.wantFound(2, []string{"old", "lamp"})
		s.delete(lease, storage.DeleteCrawl, 1)
		s.wantFound(1, []string{"bell"})
		s.wantFound(2, []string{"bell", "new"}, "edited", "kept")
		s.commit(lease, 3, withTexts(textPage{"later", "", "", "wheel"}))
		s.wantFound(3, []string{"draft", "old", "lamp"})
		s.delete(lease, storage.DeleteSite, 0)
		s.wantFound(2, []string{"bell"})
		s.commit(s.acquire(site), 1, withTexts(textPage{"again", "", "", "bell"}))
		s.wantFound(1, []string{"bell", "new"}, "again")
	}},
}
