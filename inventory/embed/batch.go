package embed

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	// maxBatchTexts is far below OpenAI's 2,048, whose vectors could be 200 MB of JSON.
	maxBatchTexts = 128
	// maxBatchBytes is OpenAI's limit in tokens, and a token is at least one byte.
	maxBatchBytes = 300_000
	// minShortened is the length of a text that any working server has room for.
	minShortened = 64
)

// batcher fits the texts of one call into requests that the server takes.
type batcher struct {
	client *Client
	prefix string
	// tooLong counts the inputs that were refused on their own.
	tooLong int
}

func (b *batcher) inputs(texts []string) []string {
	inputs := make([]string, len(texts))
	for i, text := range texts {
		// Bad bytes are replaced before the cut, since that makes them longer.
		inputs[i] = b.prefix + textutil.Truncate(textutil.Storable(text), b.client.config.MaxInputBytes-len(b.prefix))
	}
	return inputs
}

func (b *batcher) embed(ctx context.Context, inputs []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(inputs))
	for len(vectors) < len(inputs) {
		batch, err := b.embedBatch(ctx, b.nextBatch(inputs[len(vectors):]))
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, batch...)
	}
	return vectors, nil
}

// nextBatch returns the first inputs. One that may be too long goes alone, so that it gets no others refused.
func (b *batcher) nextBatch(inputs []string) []string {
	mostTexts := cmp.Or(int(b.client.limits.batchTexts.Load()), maxBatchTexts)
	longest := cmp.Or(int(b.client.limits.inputBytes.Load()), maxBatchBytes)
	room := maxBatchBytes
	for i, input := range inputs {
		room -= len(input)
		if i == mostTexts || room < 0 || len(input) > longest {
			return inputs[:max(i, 1)]
		}
	}
	return inputs
}

func (b *batcher) embedBatch(ctx context.Context, inputs []string) ([][]float32, error) {
	vectors, fits, err := b.offer(ctx, inputs...)
	switch {
	case fits || err != nil:
		return vectors, err
	case len(inputs) > 1:
		return b.embedHalves(ctx, inputs)
	}
	b.tooLong++
	return b.embedStart(ctx, inputs[0])
}

// offer takes a refusal of one short text for a failure, since nothing is left to shrink.
func (b *batcher) offer(ctx context.Context, inputs ...string) (vectors [][]float32, fits bool, err error) {
	if len(inputs) == 1 && len(inputs[0]) <= len(b.prefix)+minShortened {
		vectors, err = b.client.ask(ctx, inputs, false)
		return vectors, err == nil, err
	}
	return b.client.offer(ctx, inputs)
}

// embedHalves embeds a batch that was too large. If no input proves too long, there were too many.
func (b *batcher) embedHalves(ctx context.Context, inputs []string) (vectors [][]float32, err error) {
	half := (len(inputs) + 1) / 2
	tooLongBefore := b.tooLong
	for part := range slices.Chunk(inputs, half) {
		embedded, err := b.embed(ctx, part)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, embedded...)
	}
	if b.tooLong == tooLongBefore {
		b.client.limits.lowerBatchTexts(half)
	}
	return vectors, nil
}

// embedStart embeds the longest of an input's cuts that fits. The search starts where the last one ended, which changes
// the number of requests but not the result. It always ends upwards, so a cut stands only if the server has taken it and
// then refused the next.
func (b *batcher) embedStart(ctx context.Context, input string) (best [][]float32, err error) {
	lengths := b.cutLengths(input)
	at, _ := slices.BinarySearch(lengths[:len(lengths)-2], cmp.Or(int(b.client.limits.inputBytes.Load()), len(input)))
	for at < len(lengths) {
		vectors, fits, err := b.offer(ctx, textutil.Truncate(input, lengths[at]))
		switch {
		case err != nil:
			return nil, err
		case fits:
			best = vectors
			at++
		case best == nil:
			at--
		default:
			b.client.limits.inputBytes.Store(int64(lengths[at-1]))
			return best, nil
		}
	}
	return best, nil
}

// cutLengths returns where an input may be cut, in steps of a third from the shortest text to the whole.
func (b *batcher) cutLengths(input string) (lengths []int) {
	for length := minShortened; len(b.prefix)+length < len(input); length += length / 3 {
		lengths = append(lengths, len(b.prefix)+length)
	}
	return append(lengths, len(input))
}
