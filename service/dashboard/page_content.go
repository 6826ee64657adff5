package dashboard

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	passagesShown = 20
	matchesShown  = 20
)

// pageContent is what an ok page says.
type pageContent struct {
	*inventory.PageDetail
	Passages stretch[passageRow]
	// Fields are the site's kept ones. FieldsLost is true if it has some, but the crawl has no HTML to take them from.
	Fields     []keptValue
	FieldsLost bool
}

type passageRow struct {
	storage.Passage
	// Live is its address on the site.
	Live string
	// Sought is true for the one that a search or a fragment led to.
	Sought bool
}

// Lines returns its blocks of text, without its own heading.
func (r passageRow) Lines() []string {
	lines := strings.Split(textutil.WithoutControls(r.Text), "\n")
	if len(r.Headings) > 0 && lines[0] == r.Headings[len(r.Headings)-1] {
		return lines[1:]
	}
	return lines
}

type keptValue struct {
	extract.Value
	// More counts the matches that are not shown.
	More int
}

// passageKey names a passage in an address, as its anchor is not its own.
func passageKey(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func (p *pageScreen) loadContent(v *visit) error {
	detail, err := v.service.Inventory().Detail(v.ctx, p.crawl, p.URL, inventory.DetailOptions{Passages: true})
	if err != nil {
		return err
	}
	rows := make([]passageRow, len(detail.Passages))
	for i, passage := range detail.Passages {
		rows[i] = passageRow{Passage: passage, Live: p.URL + (&url.URL{Fragment: passage.Anchor}).String()}
	}
	place := v.placeIn("passages", passagesShown)
	if sought := findPassage(rows, v.query.Get("passage"), p.Address.Value); sought >= 0 {
		rows[sought].Sought = true
		if !v.query.Has(place.name) {
			place.offset = sought / place.size * place.size
		}
	}
	p.Content = &pageContent{PageDetail: detail, Passages: stretchOf(rows, place, p.here())}
	return p.loadFields(v)
}

// findPassage returns the index of the one with a key, or else of the first at the fragment of an address, or -1.
func findPassage(rows []passageRow, key, address string) int {
	if i := slices.IndexFunc(rows, func(row passageRow) bool { return key != "" && passageKey(row.Text) == key }); i >= 0 {
		return i
	}
	_, fragment, _ := strings.Cut(address, "#")
	return slices.IndexFunc(rows, func(row passageRow) bool { return fragment != "" && row.Anchor == urls.Unescape(fragment) })
}

func (p *pageScreen) loadFields(v *visit) error {
	fields, err := extract.Kept(v.ctx, v.store, p.Site.Key)
	if err != nil || len(fields) == 0 {
		return err
	}
	table, err := extract.Pages(v.ctx, v.store, p.crawl, extract.Query{Fields: fields, URLs: []string{p.URL}})
	if errors.Is(err, storage.ErrNotFound) {
		p.Content.FieldsLost = true
		return nil
	} else if err != nil {
		return err
	}
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		for _, value := range row.Values {
			more := max(len(value.Matches)-matchesShown, 0)
			value.Matches = value.Matches[:len(value.Matches)-more]
			value.Unknown = look.Sentence(value.Unknown)
			p.Content.Fields = append(p.Content.Fields, keptValue{value, more})
		}
	}
	return nil
}
