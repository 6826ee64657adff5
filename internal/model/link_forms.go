package model

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/numbering"
	"github.com/sitewalk-go/sitewalk/storage"
)

// linkForms is a list of [LinkForm]. A site may have millions, so each takes twelve bytes and its text.
type linkForms struct {
	rows []*Row
	// landings has [Site.Landing] of each row.
	landings []*Row
	// styles are forms without URL, anchor and target, of which a site has few.
	styles []LinkForm
	blocks []*formBlock
	count  int
}

const formsPerBlock = 1024

// formBlock is some neighbouring forms. Its text has the anchor of each in turn, after its URL if that has no row.
type formBlock struct {
	forms []packedForm
	text  string
}

type packedForm struct {
	// row is the ID of the URL's row or, if it has none, minus the URL's length.
	row, style int32
	// end is where its text ends in the block's.
	end uint32
}

// Len returns how many forms there are.
func (l *linkForms) Len() int { return l.count }

// Form returns the form with a number, which is below Len.
func (l *linkForms) Form(number int32) LinkForm {
	block, i := l.blocks[number/formsPerBlock], number%formsPerBlock
	packed := block.forms[i]
	form := l.styles[packed.style]
	form.Anchor = block.text[:packed.end]
	if i > 0 {
		form.Anchor = form.Anchor[block.forms[i-1].end:]
	}
	if packed.row < 0 {
		form.URL, form.Anchor = form.Anchor[:-packed.row], form.Anchor[-packed.row:]
	} else {
		form.URL, form.Target = l.rows[packed.row].URL, l.landings[packed.row]
	}
	return form
}

// formBuilder gives each form a number, in the order in which they are first met.
type formBuilder struct {
	*linkForms
	site         *Site
	styleNumbers map[LinkForm]int32
	// text is that of the last block.
	text    strings.Builder
	numbers *numbering.Table[LinkKey]
}

func newFormBuilder(s *Site, forms *linkForms) *formBuilder {
	forms.rows, forms.landings = s.Rows, make([]*Row, len(s.Rows))
	keyOf := func(number int32) LinkKey { return forms.Form(number).LinkKey }
	return &formBuilder{linkForms: forms, site: s, styleNumbers: map[LinkForm]int32{}, numbers: numbering.New(keyOf)}
}

// numberOf returns the number of the form of a link that has a URL.
func (b *formBuilder) numberOf(link *storage.Link) int32 {
	key := LinkKey{link.URL, link.Anchor, link.Rel, link.Region, link.Kind, link.Fragment != ""}
	number, isNew := b.numbers.Number(key)
	if isNew {
		b.add(key, link.Internal)
	}
	return number
}

func (b *formBuilder) add(key LinkKey, internal bool) {
	if b.count%formsPerBlock == 0 {
		b.blocks = append(b.blocks, &formBlock{forms: make([]packedForm, 0, formsPerBlock)})
	}
	packed := packedForm{row: -int32(len(key.URL)), style: b.styleOf(key, internal)}
	if row := b.site.Row(key.URL); row != nil {
		packed.row = int32(row.ID)
		b.landings[row.ID] = b.site.Landing(key.URL)
	} else {
		b.text.WriteString(key.URL)
	}
	b.text.WriteString(key.Anchor)
	packed.end = uint32(b.text.Len())
	block := b.blocks[len(b.blocks)-1]
	block.forms, block.text = append(block.forms, packed), b.text.String()
	b.count++
	if b.count%formsPerBlock == 0 {
		block.text = strings.Clone(block.text) // Without the room that it had to grow.
		b.text.Reset()
		b.text.Grow(len(block.text))
	}
}

func (b *formBuilder) styleOf(key LinkKey, internal bool) int32 {
	style := LinkForm{LinkKey: key, Internal: internal, mayBeContent: key.outsideNavigation()}
	style.URL, style.Anchor = "", ""
	number, known := b.styleNumbers[style]
	if !known {
		// The link's strings would keep the whole of its page's blob in memory.
		style.Rel = strings.Clone(style.Rel)
		style.Region = storage.Region(strings.Clone(string(style.Region)))
		style.Kind = storage.LinkKind(strings.Clone(string(style.Kind)))
		number = int32(len(b.styles))
		b.styleNumbers[style] = number
		b.styles = append(b.styles, style)
	}
	return number
}
