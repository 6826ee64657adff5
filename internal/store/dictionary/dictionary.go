// Package dictionary learns what a site's pages have in common, so that their blobs need not each repeat it.
//
// A blob is stored once, so one that a crawl names may have been packed by any earlier crawl, with any dictionary.
// Hence a document lists all of a site's dictionaries, and every crawl refers to all that are still stored.
package dictionary

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const listKey = "sitewalk/dictionaries"

// Set is the dictionaries of a site whose lease is held. One goroutine uses it, but any may call Packer and Needs.
type Set struct {
	store storage.Storage
	// list is the document as last read or written.
	list storage.Document
	// bases has each kind's dictionaries, oldest first.
	bases    map[storage.BlobKind][]*codec.Base
	samplers map[storage.BlobKind]*sampler
	packer   atomic.Pointer[codec.Packer]
	// hasDeltas is whether the site had any when the set was loaded.
	hasDeltas bool
	site      string
}

// Load reads a site's dictionaries.
func Load(ctx context.Context, store storage.Storage, site string) (*Set, error) {
	listed, document, err := readList(ctx, store, site)
	if err != nil {
		return nil, err
	}
	wanted := []storage.Hash{deltaMark.Hash}
	for _, hashes := range listed {
		wanted = append(wanted, hashes...)
	}
	blobs, err := store.Blobs(ctx, site, wanted)
	if err != nil {
		return nil, err
	}
	s := &Set{store: store, list: document, bases: map[storage.BlobKind][]*codec.Base{}, samplers: map[storage.BlobKind]*sampler{}}
	s.site, s.hasDeltas = site, blobs[deltaMark.Hash] != nil
	packer := codec.Packer{}
	for kind, hashes := range listed {
		for _, hash := range hashes {
			// One that is missing went with the last crawl that could need it. One that is damaged serves nobody.
			if content, err := storeio.Read(blobs, hash, storeio.Bytes); err == nil {
				packer[kind] = &codec.Base{Hash: hash, Content: content}
				s.bases[kind] = append(s.bases[kind], packer[kind])
			}
		}
	}
	s.packer.Store(&packer)
	return s, nil
}

// Packer returns the packer for the next page. A nil set gives one without dictionaries.
func (s *Set) Packer() codec.Packer {
	if s == nil {
		return nil
	}
	return *s.packer.Load()
}

// References returns what a crawl has to commit, whenever it starts or resumes, no later than its pages' blobs.
func (s *Set) References(keepsHTML bool) (blobs []storage.Blob) {
	for _, kind := range slices.Sorted(maps.Keys(s.bases)) {
		if kind == storage.BlobHTML && !keepsHTML {
			continue
		}
		for _, base := range s.bases[kind] {
			blobs = append(blobs, storage.Blob{Kind: kind, Hash: base.Hash})
		}
	}
	if len(blobs) > 0 {
		blobs = append(blobs, listMark)
	}
	return blobs
}

// Unpacked returns the dictionaries so far, for [storeio.Crawl.Bases].
func (s *Set) Unpacked() storeio.Blobs {
	blobs := storeio.Blobs{}
	for _, bases := range s.bases {
		for _, base := range bases {
			blobs[base.Hash] = codec.Uncompressed(base.Content)
		}
	}
	return blobs
}

// Learn takes note of some pages' blobs, and now and then changes the packer. It returns any new dictionaries,
// which have to be committed no later than the blobs of the pages that follow.
func (s *Set) Learn(ctx context.Context, blobs []storage.Blob) (added []storage.Blob) {
	for _, blob := range blobs {
		if blob.Data == nil || !codec.TakesBase(blob.Kind) || codec.WholeCopy(blob.Data) != "" || blob.Hash == deltaMark.Hash {
			continue
		}
		if s.samplers[blob.Kind] == nil {
			s.samplers[blob.Kind] = &sampler{stride: 1}
		}
		if round := s.samplers[blob.Kind].add(blob); round != nil {
			added = append(added, s.review(ctx, blob.Kind, round)...)
		}
	}
	if len(added) > 0 {
		added = append(added, listMark)
	}
	return added
}

// add lists a new dictionary. That comes before it is stored, so that none is ever stored and unlisted.
func (s *Set) add(ctx context.Context, kind storage.BlobKind, added *codec.Base) error {
	listed := map[storage.BlobKind][]storage.Hash{}
	for kind, bases := range s.bases {
		for _, base := range bases {
			listed[kind] = append(listed[kind], base.Hash)
		}
	}
	listed[kind] = append(listed[kind], added.Hash)
	s.list.Value, _ = json.Marshal(listed) // Strings cannot fail.
	if err := s.store.PutDocuments(ctx, []storage.Document{s.list}); err != nil {
		return err
	}
	s.list.Version++
	s.bases[kind] = append(s.bases[kind], added)
	return nil
}

func (s *Set) use(kind storage.BlobKind, base *codec.Base) {
	packer := maps.Clone(s.Packer())
	packer[kind] = base
	s.packer.Store(&packer)
}
