package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/storage"
)

// mentionScan reads a site's sentences for the names of its pages.
type mentionScan struct {
	*snapshot
	links   *linkTable
	twins   []int
	tongues []pageTongue
	book    *nameBook
	// linkedFrom has for each page 1 + the last page read that links to it or to a twin of it.
	linkedFrom []int
	leads      []linkLead
}

func newMentionScan(s *snapshot, links *linkTable, twins []int) *mentionScan {
	tongues := findTongues(s)
	return &mentionScan{
		snapshot: s, links: links, twins: twins, tongues: tongues,
		book: newNameBook(s, links, twins, tongues), linkedFrom: make([]int, len(s.pages)),
	}
}

func (m *mentionScan) run(ctx context.Context) error {
	furniture, err := m.readFurniture(ctx)
	if err != nil {
		return err
	}
	for c, err := range m.read(ctx, m.all(), parts{text: true, links: true, details: true}) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		m.readPage(c, furniture)
	}
	return nil
}

func (m *mentionScan) readPage(c *content, furniture *furniture) {
	for _, row := range m.links.rows[c.index] {
		if target := m.links.forms[row.form].target; target >= 0 {
			m.linkedFrom[m.twins[target]] = c.index + 1
		}
	}
	headings, language := m.readHeadings(c), m.tongues[c.index].language
	first, fit := len(m.leads), unfitSource(c.Page) == ""
	for block, text := range furniture.ownBlocks(c) {
		if headings[text] {
			continue
		}
		for span := range proseSentences(text) {
			sentence := text[span.Start:span.End]
			for name, at := range m.book.within(language, sentence) {
				if !name.isWrittenAs(sentence[at.Start:at.End]) || !standsAlone(sentence, at) {
					continue
				}
				if m.count(name, c.index); fit && m.mayLink(c.index, name) {
					m.note(c, first, newLinkLead(c.index, name, sentence, block.Start+span.Start, at))
				}
			}
		}
	}
}

// readHeadings returns a page's headings. A name that heads a part of another page could as well mean that.
func (m *mentionScan) readHeadings(c *content) map[string]bool {
	headings := make(map[string]bool, len(c.details.Headings))
	for _, heading := range c.details.Headings {
		headings[heading.Text] = true
		text := bareName(heading.Text)
		name := m.book.find(m.tongues[c.index].language, text)
		if name != nil && name.page != m.twins[c.index] && m.linkedFrom[name.page] != c.index+1 && name.isWrittenAs(text) {
			name.disputed = true
		}
	}
	return headings
}

// isWrittenAs reports whether words with a name's key are that name. Case tells COPY from copy.
func (n *pageName) isWrittenAs(text string) bool {
	return n.shape != shapeCoined || text == n.text
}

func (m *mentionScan) count(name *pageName, page int) {
	switch {
	case name.page == page:
		name.own++
	case name.page != m.twins[page] && name.lastPage != page+1 && m.original[page] == page:
		name.mentions, name.lastPage = name.mentions+1, page+1
		if m.linkedFrom[name.page] == page+1 {
			name.linked++
		}
	}
}

func (m *mentionScan) mayLink(source int, name *pageName) bool {
	target := &m.pages[name.page]
	return !name.disputed && name.page != m.twins[source] && m.linkedFrom[name.page] != source+1 &&
		target.Indexable && target.URL != m.crawl.Home && m.tongues[source].suits(m.tongues[name.page])
}

// newLinkLead takes a sentence, where it starts in its page's text, and where the name lies in it.
func newLinkLead(source int, name *pageName, sentence string, start int, at storage.Span) linkLead {
	before, after := sentence[:at.Start], sentence[at.End:]
	lead := linkLead{
		source: source, target: name.page, name: name, frame: xxhash.Sum64String(before + after), merit: 1,
		sentence: storage.Span{Start: start, End: start + len(sentence)},
		anchor:   storage.Span{Start: start + at.Start, End: start + at.End},
	}
	// Next to another word of substance, the name may be only a part of what is meant.
	if name.shape != shapeCoined && isContentWord(wordAfter(after)) {
		lead.merit *= 0.7
	}
	if name.shape != shapeCoined && isContentWord(wordBefore(before)) {
		lead.merit *= 0.85
	}
	return lead
}

// note keeps a lead if it is the best of its name among the page's, which begin at first.
func (m *mentionScan) note(c *content, first int, lead linkLead) {
	rival := slices.IndexFunc(m.leads[first:], func(other linkLead) bool { return other.name == lead.name })
	if rival >= 0 && m.leads[first+rival].merit >= lead.merit {
		return
	}
	// Words that the page links elsewhere have their meaning there.
	anchor := c.text[lead.anchor.Start:lead.anchor.End]
	for i := range c.links {
		if link := &c.links[i]; link.Text.Start < lead.anchor.End && lead.anchor.Start < link.Text.End || strings.EqualFold(link.Anchor, anchor) {
			return
		}
	}
	if rival >= 0 {
		m.leads[first+rival] = lead
	} else {
		m.leads = append(m.leads, lead)
	}
}
