package model

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// packer makes a crawl's records small. What repeats from page to page is shared, and the strings that are a page's own
// become one allocation, which also leaves the collector less to trace.
type packer struct {
	words     recent[string, string]
	lists     recent[string, []string]
	extracted recent[string, []storage.Extracted]
	fields    recent[headerField, *headerField]
	skeletons recent[storage.Skeleton, *storage.Skeleton]
	tls       recent[storage.TLS, *storage.TLS]
	depths    recent[int, *int]
	key       []byte // a buffer
}

type headerField struct{ name, value string }

// recent remembers the copies of some values. It starts afresh when it is full, so values that never repeat cost nothing more.
type recent[K comparable, V any] map[K]V

const maxRecent = 1 << 13

func (r *recent[K, V]) put(key K, value V) V {
	if *r == nil {
		*r = recent[K, V]{}
	}
	if len(*r) == maxRecent {
		clear(*r)
	}
	(*r)[key] = value
	return value
}

// pack returns a record that equals the given one, but has no Header. It may take over that one's parts.
func (p *packer) pack(record *storage.Page) *storage.Page {
	page := new(*record)
	page.Header = nil
	joinOwnStrings(page)
	p.share((*string)(&page.Outcome), (*string)(&page.Reason), (*string)(&page.NotIndexable), &page.Detail,
		&page.ContentType, &page.Charset, &page.ReadAs, &page.SniffedType, &page.Language,
		&page.Lead.Group, &page.Lead.Source, (*string)(&page.Lead.Region), &page.Lead.Wording)
	page.Robots, page.SchemaTypes = p.list(page.Robots), p.list(page.SchemaTypes)
	page.Extracted = p.results(page.Extracted)
	page.TLS = sharePointer(&p.tls, page.TLS)
	if skeleton := page.Skeleton; skeleton != nil {
		p.share(&skeleton.Body, &skeleton.Path, &skeleton.Type, &skeleton.Entry)
		page.Skeleton = sharePointer(&p.skeletons, skeleton)
	}
	graph := page.Graph
	graph.Depth = sharePointer(&p.depths, graph.Depth)
	p.share(&graph.Family, &graph.Template, &graph.FirstPage)
	for i := range graph.BrokenLinks {
		p.share(&graph.BrokenLinks[i])
	}
	return page
}

// joinOwnStrings moves the strings that seldom repeat on other pages into one. Those that repeat each other, as a URL and
// its canonical mostly do, take room once.
func joinOwnStrings(page *storage.Page) {
	blobs := &page.Blobs
	own := [...]*string{
		&page.URL, &page.FinalURL, &page.Canonical, &page.Title, &page.H1, &page.Description, &page.ContentHash, &page.VisibleHash,
		(*string)(&blobs.HTML), (*string)(&blobs.Text), (*string)(&blobs.Links),
		(*string)(&blobs.Details), (*string)(&blobs.Signature), (*string)(&blobs.Layout),
	}
	var parts [len(own)]string
	var starts [len(own)]int
	size := 0
	for i, s := range own {
		if first := slices.Index(parts[:i], *s); first >= 0 {
			starts[i] = starts[first]
			continue
		}
		parts[i], starts[i] = *s, size
		size += len(*s)
	}
	joined := strings.Join(parts[:], "")
	for i, s := range own {
		if *s != "" {
			*s = joined[starts[i] : starts[i]+len(*s)]
		}
	}
}

// share replaces some strings by their shared copies.
func (p *packer) share(words ...*string) {
	for _, word := range words {
		if *word == "" {
			continue
		}
		shared, ok := p.words[*word]
		if !ok {
			shared = strings.Clone(*word) // It may be part of a much longer string.
			p.words.put(shared, shared)
		}
		*word = shared
	}
}

func sharePointer[T comparable](copies *recent[T, *T], value *T) *T {
	if value == nil {
		return nil
	}
	if shared, ok := (*copies)[*value]; ok {
		return shared
	}
	return copies.put(*value, value)
}

func (p *packer) list(words []string) []string {
	if len(words) == 0 {
		return words
	}
	p.key = p.key[:0]
	for _, word := range words {
		p.key = appendKey(p.key, word)
	}
	if shared, ok := p.lists[string(p.key)]; ok {
		return shared
	}
	for i := range words {
		p.share(&words[i])
	}
	return p.lists.put(string(p.key), slices.Clip(words))
}

// results shares what extractors found, which is often in the footer of every page.
func (p *packer) results(results []storage.Extracted) []storage.Extracted {
	const longestKey = 2 << 10
	p.key = p.key[:0]
	for _, result := range results {
		p.key = appendKey(appendKey(appendKey(p.key, result.Name), result.Value), result.Error)
	}
	if len(results) == 0 || len(p.key) > longestKey {
		return results
	}
	if shared, ok := p.extracted[string(p.key)]; ok {
		return shared
	}
	return p.extracted.put(string(p.key), slices.Clip(results))
}

// appendKey adds a part to a key, so that no other parts make the same.
func appendKey[S ~string | ~[]byte](key []byte, part S) []byte {
	key = append(strconv.AppendInt(key, int64(len(part)), 10), ':')
	return append(key, part...)
}

func (p *packer) header(header http.Header) []*headerField {
	fields := make([]*headerField, 0, len(header))
	for name, values := range header {
		for _, value := range values {
			field, ok := p.fields[headerField{name, value}]
			if !ok {
				field = &headerField{name, strings.Clone(value)}
				p.share(&field.name)
				p.fields.put(*field, field)
			}
			fields = append(fields, field)
		}
	}
	return fields
}
