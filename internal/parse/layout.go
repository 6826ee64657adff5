package parse

import (
	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Layout returns the page's text and its layout, with the main content marked as the page alone shows it. The first call
// works that out. The document must be one that was read, and not yet released.
func (d *Document) Layout() *layout.Page { return &d.Marked().Page }

// Marked returns the page's shape, whose layout is that of [Document.Layout].
func (d *Document) Marked() *classify.Page {
	d.markOnce.Do(func() {
		d.marked = d.shapeIn(d.room())
		if d.allMain {
			d.marked.TakeAll()
		} else {
			classify.Mark(d.marked)
		}
	})
	return d.marked
}

// Shape returns what the main content is told from.
func (d *Document) Shape() *classify.Page { return d.shapeIn(new(results)) }

func (d *Document) shapeIn(room *results) *classify.Page {
	page := &classify.Page{Boxes: d.boxes(room), Leads: take(&room.leads, len(d.buffers.blocks))}
	page.URL, page.Text, page.Links = d.url, d.Text, d.Links
	if len(d.Details.Titles) > 0 {
		page.Title = d.Details.Titles[0]
	}
	if len(d.Details.Descriptions) > 0 {
		page.Description = d.Details.Descriptions[0]
	}
	page.SchemaTypes = d.SchemaTypes
	page.Groups = append(take(&room.groups, len(d.buffers.groups)), d.buffers.groups...)
	page.Styles = d.styles(room)
	page.Images = d.images()
	page.Blocks = take(&room.blocks, len(d.buffers.blocks))
	for i := range d.buffers.blocks {
		start := &d.buffers.blocks[i]
		block := layout.Block{
			Text: d.blockSpan(i), Kind: start.shape.kind, Level: start.shape.level, Group: start.shape.group,
			Region: start.region, Depth: start.depth,
		}
		if start.shape.hasAnchor() {
			block.Anchor = start.anchor
		} else if block.Kind == layout.Code {
			block.Language = languageOf(page.Boxes, start.box)
		}
		page.Blocks = append(page.Blocks, block)
		page.Leads = append(page.Leads, start.box)
		if start.offersTranslation {
			page.LanguageMenus = append(page.LanguageMenus, i)
		}
	}
	return page
}

func (d *Document) boxes(room *results) []classify.Box {
	names := string(d.buffers.names)
	boxes := take(&room.boxes, len(d.buffers.boxes))
	for _, box := range d.buffers.boxes {
		own := names[box.names.start:box.names.end]
		boxes = append(boxes, classify.Box{Parent: box.parent, Tag: box.tag, Inline: box.inline, Names: own})
	}
	return boxes
}

func (d *Document) styles(room *results) []layout.Style {
	styles := take(&room.styles, len(d.buffers.styles))
	for _, style := range d.buffers.styles {
		style.Text = d.texts.span(textRange{span{style.Text.Start, style.Text.End}, visible})
		if style.Text.End > 0 {
			styles = append(styles, style)
		}
	}
	return styles
}

// images leaves out the copy of a lazy image that follows it for browsers without scripts.
func (d *Document) images() (images []layout.Image) {
	used := 0
	for _, picture := range d.buffers.pictures {
		image := layout.Image{Block: picture.block, At: min(picture.at, len(d.Text)), Alt: picture.alt}
		image.URL = d.base.ResolveWeb(d.hrefs[picture.href.start:picture.href.end])
		if picture.link >= 0 {
			image.Link = d.buffers.references[picture.link].url
		}
		used += len(image.URL) + len(image.Link)
		if used > maxURLBytes {
			break
		}
		isCopy := len(images) > 0 && images[len(images)-1].URL == image.URL && images[len(images)-1].At == image.At
		if image.URL != "" && !urls.TooLong(image.URL) && !isCopy {
			images = append(images, image)
		}
	}
	return images
}
