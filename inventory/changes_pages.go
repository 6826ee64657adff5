package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteURLs reports the pages and sitemaps that only one crawl has, and of the files, redirects and broken URLs that both asked for.
func (c *comparison) noteURLs() {
	for _, change := range c.Sitemaps {
		c.noteSitemapFile(change)
	}
	for _, page := range c.Before.Unpaired() {
		c.noteRemoved(page)
	}
	for _, page := range c.After.Unpaired() {
		c.noteAdded(page)
	}
	for _, was := range c.Before.Rows {
		is := c.After.NonPage(was.URL)
		if was.OK() || is == nil || !c.ShowsAnswer(was) || !c.ShowsAnswer(is) {
			continue
		}
		subject := c.answered(is)
		followsPage := was.Outcome == storage.OutcomeRedirect && was.Status == is.Status &&
			c.Before.Destination(was.FinalURL) == c.After.Destination(is.FinalURL)
		switch {
		case subject.Before == subject.After || followsPage:
		case is.Outcome == storage.OutcomeBroken && was.Outcome != storage.OutcomeBroken:
			c.noteStatus(tierHarm, subject)
		default:
			c.noteStatus(tierSignal, subject)
		}
	}
}

func (c *comparison) answered(record *model.Row) changeSubject {
	return subjectAt(record, c.Before.Answer(record.URL), c.After.Answer(record.URL))
}

func (c *comparison) noteRemoved(page *model.Row) {
	subject := c.answered(page)
	record := c.After.NonPage(subject.URL)
	switch reason := cmp.Or(c.After.AbsenceUnknown(subject.URL), c.Before.StandInReason(subject.URL)); {
	case reason != "":
		c.noteUnknown(ChangeRemoved, subject, "been removed", reason)
		if record != nil && c.ShowsAnswer(record) {
			c.noteStatus(tierHarm, subject)
		}
	case record == nil && c.After.Report.HiddenLinks != "":
		c.noteUnknown(ChangeRemoved, subject, "been removed", c.After.Report.HiddenLinks).links = c.lostLinksTo(page)
	case record == nil:
		c.noteLoss(ChangeRemoved, subject, "dropped out of the site, as nothing leads there any more", page)
	case record.Outcome == storage.OutcomeNotHTML:
		c.noteStatus(tierHarm, subject)
	case record.Outcome == storage.OutcomeRedirect && record.Reason != storage.ReasonClientError:
		says := "was removed, with a redirect to " + c.Short(record.FinalURL)
		c.note(ChangeRemoved, tierStructure, subject, says, c.inFolder("was removed, with redirects, from", subject.URL)...)
	case record.Outcome == storage.OutcomeRedirect:
		c.note(ChangeRemoved, tierHarm, subject, "was removed, with a redirect that ends in an error")
	default:
		says := fmt.Sprintf("was removed (now %d)", record.Status)
		c.note(ChangeRemoved, tierHarm, subject, says).variants = c.inFolder(says+" from", subject.URL)
	}
}

func (c *comparison) noteAdded(page *model.Row) {
	subject := c.answered(page)
	record := c.Before.NonPage(subject.URL)
	reason := cmp.Or(c.Before.AbsenceUnknown(subject.URL), c.After.StandInReason(subject.URL))
	if reason == "" {
		c.note(ChangeAdded, tierStructure, subject, "was added").variants = c.inFolder("was added under", subject.URL)
		return
	}
	c.noteUnknown(ChangeAdded, subject, "been added", reason)
	if record != nil && c.ShowsAnswer(record) {
		c.noteStatus(tierStructure, subject)
	}
}

// inFolder returns a phrase followed by each folder that a URL lies in, the innermost first. The root
// counts only for what lies directly in it.
func (c *comparison) inFolder(phrase, url string) (phrases []string) {
	origin, path := urls.Origin(url), urls.Path(url)
	for end := strings.LastIndexByte(path, '/'); end > 0 || end == 0 && phrases == nil; end = strings.LastIndexByte(path[:end], '/') {
		phrases = append(phrases, phrase+" "+c.Short(origin+path[:end+1]))
	}
	return phrases
}

func (c *comparison) noteStatus(tier changeTier, subject changeSubject) {
	went := func(word func(answer string) string) string {
		return "went from " + word(subject.Before) + " to " + word(subject.After)
	}
	exact := func(answer string) string { return strings.Replace(answer, " to ", " → ", 1) }
	general := func(answer string) string {
		if code, _, redirects := strings.Cut(answer, " to "); redirects {
			return "a " + code + " redirect"
		}
		return answer
	}
	c.note(ChangeStatus, tier, subject, went(exact), went(general)).noun = "URL"
}

func (c *comparison) noteSitemapFile(change changes.SitemapChange) {
	listing := "a sitemap of " + textutil.Plural(change.File.URLs, "URL")
	if change.File.URLs == 0 {
		listing = "an index of " + textutil.Plural(change.File.Sitemaps, "sitemap")
	}
	page := ChangedPage{URL: change.File.URL, Before: change.Answer, After: listing}
	tier, answer := tierSignal, " (before: "+change.Answer+")"
	says, shared := "is now "+listing+answer, "appeared"+answer
	if change.Gone {
		page.Before, page.After = page.After, page.Before
		tier, answer = tierStructure, " (now "+change.Answer+")"
		says, shared = "is gone"+answer+": it was "+listing, "are gone"+answer
	}
	note := c.note(ChangeSitemap, tier, changeSubject{ChangedPage: page}, says)
	note.variants = []string{shared}
	note.noun = "sitemap"
}

func (c *comparison) noteMove(from, to *model.Row) {
	subject := c.subject(to, c.Before.Answer(from.URL), c.After.Answer(from.URL))
	tier, how := tierHarm, ", without a redirect"
	switch record := c.After.NonPage(from.URL); {
	case record == nil:
		tier = tierStructure
		how = "; nothing links to the old URL, so it was not requested: check for a redirect with “sitewalk crawl --urls”"
	case record.Outcome != storage.OutcomeRedirect:
	case record.FinalURL != to.URL:
		how = ", with a redirect that leads elsewhere"
	case assess.IsTemporaryRedirect(record.Page):
		tier, how = tierStructure, ", with a temporary redirect"
	default:
		tier, how = tierStructure, ", with a redirect"
	}
	old, updated := c.Short(from.URL), c.Short(to.URL)
	// These are the rules by which the URL may have been rewritten along with others.
	rules := []string{"moved (in the URL, " + textdiff.Describe(textdiff.Changed(old, updated)) + ")" + how}
	if left, entered, _ := changes.MovedFolders(old, updated); left != entered && left != "" && entered != "" {
		rules = slices.Insert(rules, 0, "moved from "+left+" to "+entered+how)
	}
	c.note(ChangeMoved, tier, subject, "moved to "+updated+how, rules...)
}
