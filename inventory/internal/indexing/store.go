package indexing

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/search/textindex"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// An index is stored as shared values: a manifest, named by all that the index is built from, and the parts that it lists.
// So crawls with the same content have the same index, and it is deleted with the last of them.
const (
	manifestPrefix = "search/manifests/"
	partPrefix     = "search/parts/"
)

// version is part of an index's name. Raise it when the same pages would give another index.
const version = 3

// keptIndexes is how many of a site's indexes stay in the store. The others are built again if their crawls are searched.
const keptIndexes = 2

// manifest lists the parts of an index. They are named by their content, so that those of two builds cannot be mixed.
type manifest struct {
	// Crawl is the one that it was built for.
	Crawl int64          `json:"crawl"`
	Parts []storage.Hash `json:"parts"`
	Bytes int            `json:"bytes"`
}

// fingerprint names the index of the crawl.
func (s *Source) fingerprint() string {
	inputs := fmt.Appendln(nil, version, s.Crawl.Home)
	for _, row := range s.Rows {
		if page := s.Landing(row.URL); page.IsContent() && !row.Utility() {
			blobs := page.Blobs
			if blobs.Layout == "" {
				inputs = fmt.Appendln(inputs, blobs.HTML, blobs.Details)
			}
			inputs = fmt.Appendln(inputs, row.URL, s.Original(page).URL, page.Title, page.H1, page.Language)
			inputs = fmt.Appendln(inputs, blobs.Text, blobs.Layout, blobs.Links)
		}
	}
	return string(codec.Name(inputs))
}

func partName(index string, part storage.Hash) string { return partPrefix + index + "/" + string(part) }

// load returns the index that the store has, or nil.
func (s *Source) load(ctx context.Context) (*Index, error) {
	name := s.fingerprint()
	data, err := storeio.SharedValue(ctx, s.Store, s.Crawl.Site, manifestPrefix+name)
	var m manifest
	if err != nil || json.Unmarshal(data, &m) != nil {
		return nil, err
	}
	opened, err := textindex.Open(ctx, func(ctx context.Context, part int) ([]byte, error) {
		if part >= len(m.Parts) {
			return nil, textindex.ErrDamaged
		}
		data, err := storeio.SharedValue(ctx, s.Store, s.Crawl.Site, partName(name, m.Parts[part]))
		if err == nil && codec.Name(data) != m.Parts[part] {
			return nil, textindex.ErrDamaged
		}
		return data, err
	})
	if err != nil {
		return nil, err
	}
	return &Index{Index: opened, Bytes: m.Bytes, source: s, name: name, manifest: m, settled: m.Crawl == s.Crawl.ID}, nil
}

// settle stores a new index, or has the crawl keep one that was built for another.
func (s *Source) settle(ctx context.Context, index *Index) (err error) {
	if index.unstored != nil {
		err = s.publish(ctx, index)
	} else {
		names := []string{manifestPrefix + index.name}
		for _, part := range index.manifest.Parts {
			names = append(names, partName(index.name, part))
		}
		err = storeio.Claim(ctx, s.Store, s.Crawl.Site, s.Crawl.ID, names)
	}
	if err != nil {
		return fmt.Errorf("storing the search index of crawl %d of %s: %w", s.Crawl.ID, s.Crawl.Site, err)
	}
	index.unstored, index.settled = nil, true
	return nil
}

// publish stores an index in one write, which no reader sees a part of.
func (s *Source) publish(ctx context.Context, index *Index) error {
	index.name, index.manifest = s.fingerprint(), manifest{Crawl: s.Crawl.ID, Bytes: index.Bytes}
	values := map[string][]byte{}
	for _, part := range index.unstored {
		hash := codec.Name(part)
		index.manifest.Parts = append(index.manifest.Parts, hash)
		values[partName(index.name, hash)] = part
	}
	data, err := json.Marshal(index.manifest)
	if err != nil {
		return err
	}
	values[manifestPrefix+index.name] = data
	if err := s.makeRoom(ctx, index.name); err != nil {
		return err
	}
	return storeio.Share(ctx, s.Store, s.Crawl.Site, s.Crawl.ID, values)
}

// makeRoom removes whatever is stored under the name of a new index, and the indexes of all but the latest crawls.
func (s *Source) makeRoom(ctx context.Context, name string) error {
	crawls := map[string]int64{}
	var others []string
	for document, err := range storeio.Shared(ctx, s.Store, s.Crawl.Site, manifestPrefix) {
		if err != nil {
			return err
		}
		var m manifest
		_ = json.Unmarshal(document.Value, &m) // One that is damaged counts as the oldest.
		if crawls[document.Key] = m.Crawl; document.Key != name {
			others = append(others, document.Key)
		}
	}
	slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(crawls[b], crawls[a]) })
	for _, old := range append(others[min(len(others), keptIndexes-1):], name) {
		if err := storeio.Unshare(ctx, s.Store, s.Crawl.Site, manifestPrefix+old, partPrefix+old+"/"); err != nil {
			return err
		}
	}
	return nil
}
