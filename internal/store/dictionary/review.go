package dictionary

import (
	"context"
	"runtime"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// The first round has minRound samples. Later ones go on to maxRound, or until theirs take roundBytes, since small
	// blobs show what they have in common only in numbers.
	minRound   = 48
	maxRound   = 240
	roundBytes = 256 << 10
	// Each round's samples are strideGrowth times as far apart as the last's, up to maxStride.
	strideGrowth = 3
	maxStride    = 64
	// maxPackedSample bounds what a round holds, and maxSample the time that it takes.
	maxPackedSample = 128 << 10
	maxSample       = 128 << 10
	// trialSize samples are kept out of the training, to try the dictionaries on.
	trialSize = 12
	// A new dictionary must save minGainPercent over the site's best, and a site gets no more than maxPerKind, since every later
	// crawl keeps them.
	minGainPercent = 5
	maxPerKind     = 16
)

// sampler picks blobs of one kind at even steps.
type sampler struct {
	stride, passed int
	size           int // of the samples
	samples        []storage.Blob
}

// add returns the samples of a round, if the blob ends one.
func (s *sampler) add(blob storage.Blob) (round []storage.Blob) {
	s.passed++
	isSame := func(sample storage.Blob) bool { return sample.Hash == blob.Hash }
	if s.passed < s.stride || len(blob.Data) > maxPackedSample || slices.ContainsFunc(s.samples, isSame) {
		return nil
	}
	s.passed = 0
	s.samples = append(s.samples, storage.Blob{Kind: blob.Kind, Hash: blob.Hash, Data: blob.Data})
	s.size += len(blob.Data)
	if count := len(s.samples); count < minRound || s.stride > 1 && count < maxRound && s.size < roundBytes {
		return nil
	}
	round, s.samples, s.size = s.samples, nil, 0
	s.stride = min(s.stride*strideGrowth, maxStride)
	return round
}

// unpack returns the contents of samples. Of a long one it keeps both ends, which is where a template is.
func (s *Set) unpack(round []storage.Blob) (contents [][]byte) {
	room := minRound * maxSample
	for _, blob := range round {
		if room <= 0 {
			break
		}
		packer, needed := codec.Packer{}, codec.BaseOf(blob.Data)
		for _, base := range s.bases[blob.Kind] {
			if base.Hash == needed {
				packer[blob.Kind] = base
			}
		}
		content, _ := packer.Content(blob) // This crawl packed it.
		if len(content) > maxSample {
			const tail = maxSample / 4
			content = slices.Concat(content[:maxSample-tail], content[len(content)-tail:])
		}
		contents = append(contents, content)
		room -= len(content)
	}
	return contents
}

// review goes on with whichever dictionary packs a round's samples best, if any. It returns the blob of a new one.
func (s *Set) review(ctx context.Context, kind storage.BlobKind, round []storage.Blob) []storage.Blob {
	blob, base := s.compare(kind, round)
	// A dictionary only saves room, so the crawl does without one that cannot be listed.
	if base == nil || s.add(ctx, kind, base) != nil {
		return nil
	}
	s.use(kind, base)
	return []storage.Blob{blob}
}

// comparing admits a comparison for each processor. Each takes up to 15 MB, and sites that start together reach theirs together.
var comparing = make(chan struct{}, runtime.GOMAXPROCS(0))

// compare goes on with the best of the site's dictionaries, and returns a new one if that is better still.
func (s *Set) compare(kind storage.BlobKind, round []storage.Blob) (storage.Blob, *codec.Base) {
	comparing <- struct{}{}
	defer func() { <-comparing }()
	var training, trial [][]byte
	samples := s.unpack(round)
	step := len(samples) / trialSize
	for i, sample := range samples {
		if i%step == step-1 {
			trial = append(trial, sample)
		} else {
			training = append(training, sample)
		}
	}
	least := packedSize(kind, nil, trial)
	s.use(kind, nil)
	for _, base := range s.bases[kind] {
		if size := packedSize(kind, base, trial); size < least {
			least = size
			s.use(kind, base)
		}
	}
	if len(s.bases[kind]) >= maxPerKind {
		return storage.Blob{}, nil
	}
	content := train(training)
	if len(content) == 0 {
		return storage.Blob{}, nil
	}
	blob := codec.Dictionary(kind, content)
	base := &codec.Base{Hash: blob.Hash, Content: content}
	if 100*packedSize(kind, base, trial) > (100-minGainPercent)*least {
		return storage.Blob{}, nil
	}
	return blob, base
}

func packedSize(kind storage.BlobKind, base *codec.Base, contents [][]byte) (size int) {
	packer := codec.Packer{kind: base}
	for _, content := range contents {
		size += len(packer.Data(kind, content))
	}
	return size
}
