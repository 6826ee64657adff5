package model

import (
	"context"
	"fmt"
	"iter"
	"math/bits"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Parts is a set of a page's blobs.
type Parts uint8

// The parts.
const (
	Text Parts = 1 << iota
	Links
	Details
	Signature
	// Layout needs Text. Earlier releases kept none, and for their pages it brings the HTML, from which [ScanMain] makes one.
	Layout
)

// of returns the hashes of the parts, and leaves the others empty.
func (p Parts) of(blobs storage.PageBlobs) (wanted storage.PageBlobs) {
	if p&Text != 0 {
		wanted.Text = blobs.Text
	}
	if p&Links != 0 {
		wanted.Links = blobs.Links
	}
	if p&Details != 0 {
		wanted.Details = blobs.Details
	}
	if p&Signature != 0 {
		wanted.Signature = blobs.Signature
	}
	if p&Layout != 0 {
		wanted.Layout = blobs.Layout
		if blobs.Layout == "" {
			wanted.HTML = blobs.HTML
		}
	}
	return wanted
}

// Content is a page with the parts that were asked for.
type Content struct {
	*Row
	Text    string
	Links   []storage.Link
	Details storage.Details
	Layout  layout.Layout
}

// Landmark returns where a page's main landmark lies in its text. That is all of it if none is marked, or if what is
// marked has a small part of its words, as the first article of a list does.
func (c *Content) Landmark() storage.Span {
	const bytesPerWord = 6
	marked := c.Details.Main
	if marked == nil || marked.End > len(c.Text) || 4*(marked.End-marked.Start) <= min(bytesPerWord*c.WordCount, len(c.Text)) {
		return storage.Span{End: len(c.Text)}
	}
	return *marked
}

// Read yields the content of some pages, in the order given.
func (s *Site) Read(ctx context.Context, pages []*Row, parts Parts) iter.Seq2[*Content, error] {
	return Scan(ctx, s, pages, parts, func(row *Row, blobs storeio.Blobs) (*Content, error) {
		return Decode(row, blobs, parts)
	})
}

// Decode unpacks some parts of a page.
func Decode(row *Row, blobs storeio.Blobs, parts Parts) (*Content, error) {
	hashes := parts.of(row.Blobs)
	text, err := storeio.Peek(blobs, hashes.Text, storeio.String)
	if err != nil {
		return nil, err
	}
	content := &Content{Row: row, Text: text}
	if content.Links, err = storeio.Peek(blobs, hashes.Links, codec.ReadLinks); err != nil {
		return nil, err
	}
	readLayout := func(data []byte) (layout.Layout, error) { return codec.ReadLayout(data, len(text)) }
	if content.Layout, err = storeio.Peek(blobs, hashes.Layout, readLayout); err != nil {
		return nil, err
	}
	content.Details, err = storeio.Peek(blobs, hashes.Details, codec.ReadDetails)
	return content, err
}

// A scan's workers take pages in batches of at most batchPages, whose HTML had about batchBytes at most. Batches of
// larger pages are made only as far ahead as keeps the workers busy.
const (
	scanWorkers  = 2
	batchesAhead = 4
	batchPages   = 64
	batchBytes   = 512 << 10
)

// Scan yields what decode makes of each of some rows, in the order given. Other goroutines fetch the blobs of the next
// few and run decode meanwhile. No call into the store waits for the loop's body, so the body may use the store too.
func Scan[T any](
	ctx context.Context, s *Site, rows []*Row, parts Parts, decode func(*Row, storeio.Blobs) (T, error),
) iter.Seq2[T, error] {
	return storeio.Each(func(yield func([]T, error) bool) {
		workers := pool.Start[[]T](ctx, scanWorkers, batchesAhead)
		defer workers.Stop()
		for rest := rows; len(rest) > 0 || workers.Len() > 0; {
			for len(rest) > 0 && workers.Len() < batchesAhead {
				batch, size := firstBatch(rest)
				if size > 2*batchBytes && workers.Len() >= scanWorkers {
					break
				}
				rest = rest[len(batch):]
				workers.Add(func(ctx context.Context) ([]T, error) { return scanBatch(ctx, s, batch, parts, decode) })
			}
			values, _, err := workers.Next(nil)
			if !yield(values, err) {
				return
			}
		}
	})
}

func firstBatch(rows []*Row) (batch []*Row, size int64) {
	for i, row := range rows {
		if i == batchPages || size >= batchBytes {
			return rows[:i], size
		}
		size += row.Size
	}
	return rows, size
}

func scanBatch[T any](
	ctx context.Context, s *Site, rows []*Row, parts Parts, decode func(*Row, storeio.Blobs) (T, error),
) ([]T, error) {
	hashes := make([]storage.Hash, 0, bits.OnesCount8(uint8(parts))*len(rows))
	for _, row := range rows {
		wanted := parts.of(row.Blobs)
		for _, hash := range [...]storage.Hash{wanted.Text, wanted.Links, wanted.Details, wanted.Signature, wanted.Layout, wanted.HTML} {
			if hash != "" {
				hashes = append(hashes, hash)
			}
		}
	}
	blobs, err := s.blobs.get(ctx, hashes)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		if values[i], err = decode(row, blobs); err != nil {
			return nil, fmt.Errorf("%s in crawl %d: %w", row.URL, s.contents.ID, err)
		}
	}
	return values, nil
}
