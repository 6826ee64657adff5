package sitewalk

import (
	"context"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

// markDuplicates gives their DuplicateGroup to the near-duplicates among a crawl's pages of content.
func markDuplicates(ctx context.Context, site *model.Site) error {
	pages := site.ContentPages()
	stored := &storedSignatures{site: site, kept: map[*model.Row]Signature{}}
	g := newGrouping(nearDuplicate, len(pages), func(page int32) Signature { return stored.get(ctx, pages[page]) })
	for digest, err := range scanDigests(ctx, site, pages, &g.matcher) {
		if err != nil {
			return err
		}
		g.add(digest)
	}
	unprofiled := g.findCandidates()
	again := make([]*model.Row, len(unprofiled))
	for i, page := range unprofiled {
		again[i] = pages[page]
	}
	for digest, err := range scanDigests(ctx, site, again, &g.matcher) {
		if err != nil {
			return err
		}
		g.profiles[unprofiled[0]] = digest.profile
		unprofiled = unprofiled[1:]
	}
	for i, group := range g.groups() {
		for _, page := range group {
			pages[page].Graph.DuplicateGroup = i + 1
		}
	}
	return stored.err
}

func scanDigests(ctx context.Context, site *model.Site, pages []*model.Row, m *matcher) iter.Seq2[digest, error] {
	return model.Scan(ctx, site, pages, model.Signature, func(row *model.Row, blobs storeio.Blobs) (digest, error) {
		signature, err := storeio.Read(blobs, row.Blobs.Signature, storeio.Bytes)
		return m.digest(signature), err
	})
}

// maxKeptSignatures is how many bytes of signatures a crawl keeps at hand. A page is compared with its neighbours in a
// bucket, so the latest are the ones needed.
const maxKeptSignatures = 8 << 20

// storedSignatures reads the signatures of single pages.
type storedSignatures struct {
	site *model.Site
	kept map[*model.Row]Signature
	size int
	// err is the first failure. From then on every signature is empty.
	err error
}

func (s *storedSignatures) get(ctx context.Context, page *model.Row) Signature {
	signature, ok := s.kept[page]
	if ok || s.err != nil {
		return signature
	}
	signature, s.err = model.Fetch(ctx, s.site, page.Blobs.Signature, storeio.Bytes)
	if s.size+len(signature) > maxKeptSignatures {
		clear(s.kept)
		s.size = 0
	}
	s.kept[page] = signature
	s.size += len(signature)
	return signature
}
