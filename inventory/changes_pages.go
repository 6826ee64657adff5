package inventory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteComingsAndGoings tells of the pages that only one crawl has.
func (c *comparison) noteComingsAndGoings() {
	for _, page := range c.before.unpaired() {
		c.noteGoing(page)
	}
	for _, page := range c.after.unpaired() {
		c.noteComing(page)
	}
}

func (c *comparison) answered(record *model.Row) changeSubject {
	return subjectAt(record, c.answer(c.before, record.URL), c.answer(c.after, record.URL))
}

func (c *comparison) noteGoing(page *model.Row) {
	subject := c.answered(page)
	record := c.after.NonPage(subject.URL)
	switch doubt := cmp.Or(c.after.absenceDoubt(subject.URL), c.before.standInDoubt(subject.URL)); {
	case doubt != "":
		c.noteUnknown(ChangeRemoved, subject, "been removed", doubt)
		if record != nil && c.showsAnswer(record) {
			c.noteStatus(tierHarm, subject)
		}
	case record == nil && c.after.Report.HiddenLinks != "":
		c.noteUnknown(ChangeRemoved, subject, "been removed", c.after.Report.HiddenLinks).links = c.cuts[page]
	case record == nil:
		const says = "dropped out of the site, as nothing leads there any more"
		c.note(ChangeRemoved, tierHarm, subject, says+c.cause(page), says+c.commonCause(page)).links = c.cuts[page]
	case record.Outcome == storage.OutcomeNotHTML:
		c.noteStatus(tierHarm, subject)
	case record.Outcome == storage.OutcomeRedirect && record.Reason != storage.ReasonClientError:
		c.note(ChangeRemoved, tierStructure, subject, "was removed, with a redirect to "+c.short(record.FinalURL), c.inFolder("was removed, with redirects, from", subject.URL)...)
	case record.Outcome == storage.OutcomeRedirect:
		c.note(ChangeRemoved, tierHarm, subject, "was removed, with a redirect that ends in an error")
	default:
		says := fmt.Sprintf("was removed (now %d)", record.Status)
		c.note(ChangeRemoved, tierHarm, subject, says).alike = c.inFolder(says+" from", subject.URL)
	}
}

func (c *comparison) noteComing(page *model.Row) {
	subject := c.answered(page)
	record := c.before.NonPage(subject.URL)
	doubt := cmp.Or(c.before.absenceDoubt(subject.URL), c.after.standInDoubt(subject.URL))
	if doubt == "" {
		note := c.note(ChangeAdded, tierStructure, subject, "was added")
		note.alike = c.inFolder("was added under", subject.URL)
		return
	}
	c.noteUnknown(ChangeAdded, subject, "been added", doubt)
	if record != nil && c.showsAnswer(record) {
		c.noteStatus(tierStructure, subject)
	}
}

// inFolder returns a phrase followed by each folder that a URL lies in, the innermost first. The root
// counts only for what lies directly in it.
func (c *comparison) inFolder(phrase, url string) (phrases []string) {
	origin, path := urls.Origin(url), urls.Path(url)
	for end := strings.LastIndexByte(path, '/'); end > 0 || end == 0 && phrases == nil; end = strings.LastIndexByte(path[:end], '/') {
		phrases = append(phrases, phrase+" "+c.short(origin+path[:end+1]))
	}
	return phrases
}

// standInDoubt returns why what one of the crawls has for a page may not be the page, or "".
func (c *comparison) standInDoubt(pair pagePair) string {
	was, is := pair.before, pair.after
	return cmp.Or(c.suspicion, c.after.standInDoubt(is.URL), c.before.standInDoubt(was.URL))
}

func (s *comparedSide) standInDoubt(url string) string {
	if !s.Report.IsStandIn(url) {
		return ""
	}
	return s.name() + " got a stand-in for the usual content"
}

// noteStandIns tells of the pages that cannot be compared, in place of all that differs on them.
func (c *comparison) noteStandIns() {
	for _, pair := range c.pairs {
		doubt := c.standInDoubt(pair)
		if doubt == "" || c.replaced[pair.after] {
			continue
		}
		c.replaced[pair.after] = true
		if was, is := pair.before, pair.after; was.ContentHash != is.ContentHash {
			c.noteUnknown(ChangeText, c.subject(pair, was.Title, is.Title), "changed", doubt)
		}
	}
}

// noteNotFound tells of a page that started or stopped saying that it was not found, and reports whether it did.
func (c *comparison) noteNotFound(before, after *model.Content) bool {
	wording := func(page *model.Content) string {
		return strings.Clone(pagekind.NotFoundIn(page.Page, page.MainText()))
	}
	was, is := wording(before), wording(after)
	if (was == "") == (is == "") || is != "" && keepsItsText(before, after) || was != "" && keepsItsText(after, before) {
		return false
	}
	c.replaced[after.Row] = true
	subject := c.subject(c.pairAt(after.Row), cmp.Or(was, before.Title), cmp.Or(is, after.Title))
	if is != "" {
		c.note(ChangeRemoved, tierHarm, subject, "now looks gone: it answers 200, but says "+quoteChanged(is)).
			alike = []string{"now look gone: they answer 200, but say that they were not found"}
	} else {
		c.note(ChangeAdded, tierStructure, subject, "now has content, where it said "+quoteChanged(was)).
			alike = []string{"now have content, where they said that they were not found"}
	}
	return true
}

// keepsItsText reports whether most of a page's main text is in another version of it too.
func keepsItsText(page, other *model.Content) bool {
	kept := 0
	for block := range strings.SplitSeq(page.MainText(), "\n") {
		if strings.Contains(other.Text, block) {
			kept += len(block)
		}
	}
	return 4*kept > 3*len(page.MainText())
}

func (c *comparison) noteStatus(tier changeTier, subject changeSubject) {
	status := func(answer string) string {
		if code, _, redirects := strings.Cut(answer, " to "); redirects {
			return "a " + code + " redirect"
		}
		return answer
	}
	const format = "went from %s to %s"
	c.note(ChangeStatus, tier, subject, fmt.Sprintf(format, strings.Replace(subject.Before, " to ", " → ", 1), strings.Replace(subject.After, " to ", " → ", 1)),
		fmt.Sprintf(format, status(subject.Before), status(subject.After))).noun = "URL"
}

// noteOtherURLs tells of the files, redirects and broken URLs that both crawls asked for.
func (c *comparison) noteOtherURLs() {
	for _, was := range c.before.Rows {
		is := c.after.NonPage(was.URL)
		if was.OK() || is == nil || !c.showsAnswer(was) || !c.showsAnswer(is) {
			continue
		}
		subject := c.answered(is)
		followsPage := was.Outcome == storage.OutcomeRedirect && was.Status == is.Status && c.destination(c.before, was.FinalURL) == c.destination(c.after, is.FinalURL)
		switch {
		case subject.Before == subject.After || followsPage:
		case is.Outcome == storage.OutcomeBroken && was.Outcome != storage.OutcomeBroken:
			c.noteStatus(tierHarm, subject)
		default:
			c.noteStatus(tierSignal, subject)
		}
	}
}
