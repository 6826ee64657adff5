package sitewalk

import (
	"context"
	"errors"
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// storedBands is the matcher of crawls. A change to its bands needs a new signatureVersion.
var storedBands = newMatcher(nearDuplicate)

// briefOf returns what a crawl stores in place of a signature if it keeps the whole text: the prefixes of its buckets. Only the
// pages that share one are signed again. It returns nil for a signature that is too short to gain, or whose text may be very long.
func briefOf(signature []byte) []byte {
	if len(signature) <= 2*prefixBytes*storedBands.bands {
		return nil
	}
	buffer := spareHashes.Get().(*[]uint32)
	defer spareHashes.Put(buffer)
	if *buffer = Signature(signature).hashes(*buffer); len(*buffer) == signatureHashes {
		return nil
	}
	var p profile
	p.sketch.fill(*buffer)
	return storedBands.prefixesOf(&p)
}

// markDuplicates gives their DuplicateGroup to the near-duplicates among a crawl's pages of content.
func markDuplicates(ctx context.Context, site *model.Site) error {
	pages := site.ContentPages()
	stored := &storedSignatures{site: site, kept: map[*model.Row]Signature{}}
	g := newGrouping(nearDuplicate, len(pages),
		func(page int32) Signature { return stored.get(ctx, pages[page]) },
		func(p, q int32) bool { return codec.SameSignature(pages[p].Blobs, pages[q].Blobs) })
	for digest, err := range scanDigests(ctx, site, pages) {
		if err != nil {
			return err
		}
		g.add(xxhash.Sum64String(shape.SignatureKey(pages[len(g.parents)].Blobs.Signature)), digest)
	}
	bySource := map[model.Parts][]int32{}
	for _, page := range g.findCandidates() {
		source := signatureSource(pages[page])
		bySource[source] = append(bySource[source], page)
	}
	for source, unprofiled := range bySource {
		rows := make([]*model.Row, len(unprofiled))
		for i, page := range unprofiled {
			rows[i] = pages[page]
		}
		for profile, err := range scanProfiles(ctx, site, rows, source) {
			if err != nil {
				return err
			}
			g.profiles[unprofiled[0]] = profile
			unprofiled = unprofiled[1:]
		}
	}
	for i, group := range g.groups() {
		for _, page := range group {
			pages[page].Graph.DuplicateGroup = i + 1
		}
	}
	return stored.err
}

func scanDigests(ctx context.Context, site *model.Site, pages []*model.Row) iter.Seq2[digest, error] {
	return model.Scan(ctx, site, pages, model.Signature, func(row *model.Row, blobs storeio.Blobs) (digest, error) {
		content, err := storeio.Read(blobs, row.Blobs.Signature, storeio.Bytes)
		if codec.IsBrief(row.Blobs.Signature) {
			return digest{prefixes: content}, err
		}
		return storedBands.digest(content), err
	})
}

func scanProfiles(ctx context.Context, site *model.Site, pages []*model.Row, source model.Parts) iter.Seq2[*profile, error] {
	return model.Scan(ctx, site, pages, source, func(row *model.Row, blobs storeio.Blobs) (*profile, error) {
		hash, decode := signatureBlob(row)
		signature, err := storeio.Read(blobs, hash, decode)
		if err != nil {
			return nil, err
		}
		if profile := storedBands.profileOf(signature); profile != nil {
			return profile, nil
		}
		return nil, errors.New("its text has no words, but it has a signature")
	})
}

func signatureSource(page *model.Row) model.Parts {
	if codec.IsBrief(page.Blobs.Signature) {
		return model.Text
	}
	return model.Signature
}

// signatureBlob returns the blob that a page's signature is read from, and its decoder.
func signatureBlob(page *model.Row) (storage.Hash, func([]byte) (Signature, error)) {
	hash, isText := codec.SignatureSource(page.Blobs)
	if isText {
		return hash, func(text []byte) (Signature, error) { return Sign(string(text)), nil }
	}
	return hash, func(content []byte) (Signature, error) { return content, nil }
}

func fetchSignature(ctx context.Context, site *model.Site, page *model.Row) (Signature, error) {
	hash, decode := signatureBlob(page)
	return model.Fetch(ctx, site, hash, decode)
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
	signature, s.err = fetchSignature(ctx, s.site, page)
	if s.size+len(signature) > maxKeptSignatures {
		clear(s.kept)
		s.size = 0
	}
	s.kept[page] = signature
	s.size += len(signature)
	return signature
}
