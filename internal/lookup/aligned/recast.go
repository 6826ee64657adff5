package aligned

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// recast gives a page without HTML the later crawl's form of all that both crawls found in it.
func (a *aligner) recast(ctx context.Context, was, is *model.Row) error {
	before, err := read(ctx, a.before, was)
	if err != nil {
		return err
	}
	after, err := read(ctx, a.after, is)
	if err != nil {
		return err
	}
	cut := storeio.TextLimitOf(&a.crawl.Crawl).Cuts(before.Text)
	text, main := recastText(before.Text, before.Details.Main, cut, &layout.Page{Text: after.Text, Layout: after.Layout})
	switch {
	case was.ContentHash == is.ContentHash:
		takeBody(before, after)
		before.Links, before.Details.Resources = after.Links, after.Details.Resources
	case text != after.Text && was.Reading < is.MinReading:
		a.result.Unknown = append(a.result.Unknown, was.URL)
		takeBody(before, after)
	default:
		if cut {
			a.result.Cut = append(a.result.Cut, was.URL)
		}
		before.Text, before.Details.Main = text, main
		takeHeadings(before, after)
		takeNames(before, after)
	}
	a.keep(before, after)
	return nil
}

// read returns a page's content, with a record of its own.
func read(ctx context.Context, site *model.Site, page *model.Row) (content *model.Content, err error) {
	for content, err = range site.Read(ctx, []*model.Row{page}, model.Text|model.Links|model.Details|model.Layout) {
		if err == nil {
			content.Row = &model.Row{URL: page.URL, Page: new(*page.Page)}
		}
	}
	return content, err
}

// takeBody gives the earlier page what depends on which parts of the body a visitor is taken to see.
func takeBody(before, after *model.Content) {
	before.Text, before.H1 = after.Text, after.H1
	before.Images, before.ImagesWithoutAlt = after.Images, after.ImagesWithoutAlt
	was, is := &before.Details, &after.Details
	was.Headings, was.IDs, was.Images, was.Forms, was.EmptyMount = is.Headings, is.IDs, is.Images, is.Forms, is.EmptyMount
	was.HiddenHeadings, was.RoleHeadings, was.HiddenText = is.HiddenHeadings, is.RoleHeadings, is.HiddenText
}

func takeHeadings(before, after *model.Content) {
	later := map[string]string{}
	for _, heading := range after.Details.Headings {
		later[Bare(heading.Text)] = heading.Text
	}
	take := func(text *string) {
		if form, found := later[Bare(*text)]; found {
			*text = form
		}
	}
	take(&before.H1)
	for i := range before.Details.Headings {
		take(&before.Details.Headings[i].Text)
	}
}

// takeNames gives a link without a name the one that the later crawl found outside the text, where earlier readings looked less far.
func takeNames(before, after *model.Content) {
	names := map[string]string{}
	for _, link := range after.Links {
		if link.Text == (storage.Span{}) {
			names[link.URL] = link.Anchor
		}
	}
	for i := range before.Links {
		if link := &before.Links[i]; link.Anchor == "" {
			link.Anchor = names[link.URL]
		}
	}
}

// keep puts a page that has been recast in the view.
func (a *aligner) keep(before, after *model.Content) {
	page := before.Page
	page.Reading, page.MinReading = after.Reading, after.MinReading
	page.Skeleton = after.Skeleton
	page.Blobs.Layout = ""
	sameText := before.Text == after.Text
	sameLinks := slices.EqualFunc(before.Links, after.Links, func(was, is storage.Link) bool {
		return was.URL == is.URL && was.Fragment == is.Fragment && was.Rel == is.Rel && Bare(was.Anchor) == Bare(is.Anchor)
	})
	if sameText {
		page.WordCount, page.Blobs.Signature, before.Details.Main = after.WordCount, after.Blobs.Signature, after.Details.Main
	}
	var blobs []storage.Blob
	add := func(blob storage.Blob) storage.Hash {
		blobs = append(blobs, blob)
		return blob.Hash
	}
	if sameText && sameLinks {
		page.Blobs.Links, page.Blobs.Layout = after.Blobs.Links, after.Blobs.Layout
	} else {
		for i := range before.Links {
			before.Links[i].Text = storage.Span{} // It lay in the text as that was.
		}
		links, _ := codec.Links(before.Links, nil)
		page.Blobs.Links = add(links)
	}
	page.Blobs.Text = ""
	if before.Text != "" {
		page.Blobs.Text = add(codec.Blob(storage.BlobText, []byte(before.Text)))
	}
	page.Blobs.Details = add(codec.Details(before.Details))
	a.view.put(*page, blobs, after.Blobs)
}
