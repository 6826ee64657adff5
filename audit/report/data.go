package report

import (
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// data is what the script draws from; scripts/data.js is its reader. Each URL and each text is
// there once, and is referred to by its index.
type data struct {
	// Origin completes the URLs that start with a slash.
	Origin string `json:"origin"`
	// URLs starts with those of Pages, in the same order.
	URLs []string `json:"urls"`
	// Texts starts with the empty one.
	Texts []string `json:"texts"`
	// HasGraph is false if depths, link counts and scores mean nothing, and HasContent if
	// titles and word counts were not kept.
	HasGraph   bool `json:"hasGraph"`
	HasContent bool `json:"hasContent"`

	Pages  pageColumns   `json:"pages"`
	Notes  noteColumns   `json:"notes"`
	Lists  []packedList  `json:"lists,omitempty"`
	Chains []packedChain `json:"chains,omitempty"`
}

// packedChain is the way of a URL through its redirects.
type packedChain struct {
	// Statuses[i] is what URLs[i] answered, or 0 if that is not known.
	URLs     []int     `json:"urls"`
	Statuses []int     `json:"statuses"`
	Label    string    `json:"label"`
	Tone     look.Tone `json:"tone"`
}

// pool gives each distinct value an index.
type pool[T comparable] struct {
	values  []T
	indexes map[T]int
}

func (p *pool[T]) add(value T) (index int, isNew bool) {
	if index, ok := p.indexes[value]; ok {
		return index, false
	}
	if p.indexes == nil {
		p.indexes = map[T]int{}
	}
	p.indexes[value] = len(p.values)
	p.values = append(p.values, value)
	return len(p.values) - 1, true
}

// cut forgets all but the first n values.
func (p *pool[T]) cut(n int) {
	for _, value := range p.values[n:] {
		delete(p.indexes, value)
	}
	p.values = p.values[:n]
}

// packer builds the data, and counts the bytes of text that go into it.
type packer struct {
	site        *site
	urls, texts pool[string]
	bytes       int
}

func (p *packer) url(url string) int   { return p.intern(&p.urls, urls.Short(p.site.home, url)) }
func (p *packer) text(text string) int { return p.intern(&p.texts, text) }

func (p *packer) intern(into *pool[string], value string) int {
	index, isNew := into.add(value)
	if isNew {
		p.bytes += jsonSize(value)
	}
	return index
}

// jsonSize is about how long a string is once escaped, which for markup is several times its length.
func jsonSize(text string) int {
	size := len(text) + len(`"",`)
	for i := range len(text) {
		switch text[i] {
		case '<', '>', '&':
			size += len(`\u003c`) - 1
		case '"', '\\':
			size++
		}
	}
	return size
}

func pack(s *site, lists []causeList, limits limits) data {
	p := &packer{site: s}
	p.text("")
	d := data{HasGraph: whyNoGraph(s) == "", HasContent: !s.isMinimal()}
	if urls.IsWeb(s.home) {
		d.Origin = urls.Origin(s.home)
	}
	d.Pages = p.packPages(limits)
	d.Chains = p.packChains(limits)
	d.Lists, d.Notes = p.packFindings(lists, limits)
	d.URLs, d.Texts = p.urls.values, p.texts.values
	return d
}

func (p *packer) packChains(limits limits) (chains []packedChain) {
	p.bytes = 0
	for _, start := range first(p.site.chains(), limits.chains) {
		if p.bytes > limits.chainBytes {
			break
		}
		var chain packedChain
		for _, hop := range start.Redirects {
			chain.URLs = append(chain.URLs, p.url(hop.URL))
			chain.Statuses = append(chain.Statuses, hop.Status)
		}
		status := 0
		if end := p.site.Row(start.FinalURL); end != nil && !isEndless(start) {
			status = end.Status
		}
		chain.URLs = append(chain.URLs, p.url(start.FinalURL))
		chain.Statuses = append(chain.Statuses, status)
		chain.Label, chain.Tone = p.site.judgeChain(start)
		chains = append(chains, chain)
	}
	return chains
}
