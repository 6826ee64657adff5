package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// mentionScan reads a site's sentences for the names of its pages.
type mentionScan struct {
	*linkLeads
	book *nameBook
	// linkedFrom has for each leader 1 + the last page read that links to it or to a twin of it.
	linkedFrom []int
	// wordings counts the pages that have each sentence with a name in it.
	wordings map[uint64]wordingTally
	// leads are in order of source, and those of the page being read begin at pageStart.
	leads     []linkLead
	pageStart int
}

type wordingTally struct {
	pages, lastPage int32
}

func newMentionScan(l *linkLeads) *mentionScan {
	return &mentionScan{linkLeads: l, linkedFrom: make([]int, len(l.Pages)), wordings: map[uint64]wordingTally{}}
}

func (m *mentionScan) run(ctx context.Context) error {
	boilerplate, err := m.Boilerplate(ctx)
	if err != nil {
		return err
	}
	m.book = newNameBook(m.cachedCrawl, m.links, m.twins, m.tongues)
	for c, err := range m.Read(ctx, m.Pages, model.Text|model.Links|model.Details) {
		if err != nil {
			return err
		}
		m.readPage(c, boilerplate)
	}
	return nil
}

func (m *mentionScan) readPage(c *model.Content, boilerplate *model.Boilerplate) {
	for _, row := range m.links.ByPage[c.PageID] {
		if target := m.likelyTarget(&m.links.Forms[row.Form]); target >= 0 {
			m.linkedFrom[m.twins.leader[target]] = c.PageID + 1
		}
	}
	headings, language := m.readHeadings(c), m.tongues[c.PageID].language
	m.pageStart = len(m.leads)
	for name := range m.book.within(language, c.Description) {
		if name.page == c.PageID {
			name.own++
		}
	}
	for block, text := range boilerplate.OwnBlocks(c) {
		if !headings[text] {
			for span := range proseSentences(text) {
				m.readSentence(c, storage.Span{Start: block.Start + span.Start, End: block.Start + span.End})
			}
		}
	}
}

func (m *mentionScan) readSentence(c *model.Content, span storage.Span) {
	sentence, language := c.Text[span.Start:span.End], m.tongues[c.PageID].language
	for name, at := range m.book.within(language, sentence) {
		if name.disputed || !name.isWrittenAs(sentence[at.Start:at.End]) || !isWholeName(sentence, at) {
			continue
		}
		before, after, wording := sentence[:at.Start], sentence[at.End:], xxhash.Sum64String(sentence)
		if m.count(name, wording, c.PageID); !m.mayLink(c.PageID, name) || pointsElsewhere(before) {
			continue
		}
		setting := settingOf(sentence, at, language)
		m.note(c, linkLead{
			source: c.PageID, target: name.page, name: name, anchorSetting: setting, merit: setting.clarity(name.shape),
			sentence: span, anchor: storage.Span{Start: span.Start + at.Start, End: span.Start + at.End},
			wording: wording, frame: xxhash.Sum64String(before + after),
		})
	}
}

// readHeadings returns a page's headings. A name that heads a part of another page could as well mean that.
func (m *mentionScan) readHeadings(c *model.Content) map[string]bool {
	headings := make(map[string]bool, len(c.Details.Headings))
	for _, heading := range c.Details.Headings {
		headings[heading.Text] = true
		text := m.book.nameIn(heading.Text)
		name := m.book.find(m.tongues[c.PageID].language, text)
		if name != nil && !m.twins.alike(name.page, c.PageID) && !m.linksTo(c.PageID, name.page) && name.isWrittenAs(text) {
			name.addRival(m.twins.leader[c.PageID], mostHeadingRivals)
		}
	}
	return headings
}

// isWrittenAs reports whether words with a name's key are that name. Case tells COPY from copy.
func (n *pageName) isWrittenAs(text string) bool {
	switch {
	case n.shape == shapeCoined || n.shape == shapeLabel:
		return text == n.text
	case n.shape == shapeWord && text != n.text:
		return text != strings.ToUpper(text)
	}
	return true
}

func (m *mentionScan) count(name *pageName, wording uint64, page int) {
	if tally := m.wordings[wording]; m.twins.leader[page] == page && int(tally.lastPage) != page+1 {
		m.wordings[wording] = wordingTally{tally.pages + 1, int32(page + 1)}
	}
	switch {
	case name.page == page:
		name.own++
	case !m.twins.alike(name.page, page) && name.lastPage != page+1 && m.Original[page] == page:
		name.mentions, name.lastPage = name.mentions+1, page+1
		if m.linksTo(page, name.page) {
			name.linked++
			m.namedAndLinked[name.page] = true
		}
	}
}

// linksTo is for the page that is being read.
func (m *mentionScan) linksTo(page, target int) bool {
	return m.linkedFrom[m.twins.leader[target]] == page+1
}

func (m *mentionScan) mayLink(source int, name *pageName) bool {
	return !m.twins.alike(source, name.page) && !m.linksTo(source, name.page) && m.unfit.asSource[source] == "" &&
		m.unfit.asTarget[name.page] == "" && m.Pages[name.page].URL != m.Crawl.Home && m.tongues[source].suits(m.tongues[name.page])
}

// note keeps a lead if it is the best of its name on its page.
func (m *mentionScan) note(c *model.Content, lead linkLead) {
	first := m.pageStart
	rival := slices.IndexFunc(m.leads[first:], func(other linkLead) bool { return other.name == lead.name })
	if rival >= 0 && m.leads[first+rival].merit >= lead.merit {
		return
	}
	// Words that the page links elsewhere have their meaning there.
	anchor := c.Text[lead.anchor.Start:lead.anchor.End]
	for i := range c.Links {
		if link := &c.Links[i]; link.Text.Start < lead.anchor.End && lead.anchor.Start < link.Text.End || strings.EqualFold(link.Anchor, anchor) {
			return
		}
	}
	if rival >= 0 {
		m.leads[first+rival] = lead
	} else {
		m.leads = append(m.leads, lead)
	}
}
