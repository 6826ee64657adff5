package publish

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// LLMsOptions shape an llms.txt. Every field is optional.
type LLMsOptions struct {
	// Base is the URL or the path of the folder that will serve the file, which lists the pages under it.
	// Default: the root of the homepage's host.
	Base string `json:"base,omitempty"`
	// Name and Description are the site's. Default: what its titles and its homepage say.
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// MaxLinks is the most pages to list, or [sitewalk.NoLimit]. Each section gives its best linked. Default: 200.
	MaxLinks int `json:"max_links,omitempty"`
}

// LLMsTxt is a guide to a site for language models. Its texts are plain, and may be edited before it is written.
type LLMsTxt struct {
	Source
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Sections end with "Optional", which a reader may skip, if there are listings or translations to put there.
	Sections []Section `json:"sections"`
	// Unlisted counts the pages that it passes over: duplicates, later pages of lists, lesser listings, and those past MaxLinks.
	Unlisted int `json:"unlisted"`
}

// Section is a part of a site, with its most important pages first.
type Section struct {
	Name  string `json:"name"`
	Links []Link `json:"links"`
}

// Link is a page in an llms.txt.
type Link struct {
	URL string `json:"url"`
	// Title is without the site's name.
	Title string `json:"title"`
	// Note is the page's own description, or else the start of its text. It may be empty.
	Note string `json:"note,omitempty"`
}

const defaultMaxLinks = 200

// NewLLMsTxt returns the llms.txt of a crawl. As that is a choice of pages, an incomplete crawl gives only a warning.
// A site read, which keeps no titles, gives an error that matches [storage.ErrNotFound].
func NewLLMsTxt(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options LLMsOptions) (*LLMsTxt, error) {
	if options.MaxLinks < 0 && options.MaxLinks != sitewalk.NoLimit {
		return nil, fmt.Errorf("%w MaxLinks %d: it cannot be negative", sitewalk.ErrInvalid, options.MaxLinks)
	}
	s, err := open(ctx, store, crawl, options.Base)
	if err != nil {
		return nil, err
	}
	if err := storeio.CheckContentKept(&s.Crawl.Crawl); err != nil {
		return nil, err
	}
	limit := cmp.Or(options.MaxLinks, defaultMaxLinks)
	if limit == sitewalk.NoLimit {
		limit = len(s.pages)
	}
	d := newDescriber(s)
	groups, err := d.outline(ctx, limit)
	if err != nil {
		return nil, err
	}
	file := &LLMsTxt{Source: s.source, Unlisted: len(s.pages)}
	for _, g := range groups {
		links, err := d.links(ctx, g.pages)
		if err != nil {
			return nil, err
		}
		file.Sections = append(file.Sections, Section{g.name, links})
		file.Unlisted -= len(links)
	}
	name, description, err := d.site(ctx)
	if err != nil {
		return nil, err
	}
	file.Name = cmp.Or(options.Name, name)
	file.Description = cmp.Or(options.Description, description)
	return file, nil
}

// Markdown returns the file's content.
func (f *LLMsTxt) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", asText(f.Name))
	if f.Description != "" {
		fmt.Fprintf(&out, "\n> %s\n", blockMarker.ReplaceAllString(asText(f.Description), `$1\$2`))
	}
	for _, section := range f.Sections {
		fmt.Fprintf(&out, "\n## %s\n\n", asText(section.Name))
		for _, link := range section.Links {
			fmt.Fprintf(&out, "- [%s](%s)", asText(link.Title), destination(link.URL))
			if link.Note != "" {
				fmt.Fprintf(&out, ": %s", asText(link.Note))
			}
			out.WriteByte('\n')
		}
	}
	return out.String()
}

var (
	// inlineMarkup also matches an underscore within a word, which is none.
	inlineMarkup = regexp.MustCompile(`[\pL\pN](?:_+[\pL\pN]+)+|[][\\*_~<\x60]|&#?\w+;|#+$`)
	blockMarker  = regexp.MustCompile(`^(\d*)([-+>#.)])`)
	entity       = regexp.MustCompile(`&(\w+;)`)
)

// asText keeps a text on one line, and from being read as markup. Brackets become character references, as programs
// that read llms.txt by pattern end a title at the first one, with or without a backslash.
func asText(text string) string {
	return inlineMarkup.ReplaceAllStringFunc(oneLine(text), func(markup string) string {
		switch {
		case markup == "[" || markup == "]":
			return fmt.Sprintf("&#%d;", markup[0])
		case len(markup) > 1 && markup[0] != '&' && markup[0] != '#':
			return markup
		}
		return `\` + markup
	})
}

func destination(url string) string {
	return entity.ReplaceAllString(strings.NewReplacer("(", "%28", ")", "%29").Replace(location(url)), "&amp;$1")
}

func oneLine(text string) string { return textutil.Printable(strings.Join(strings.Fields(text), " ")) }
