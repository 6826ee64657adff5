// Package changelog tells a process which sites' records other processes have changed, so that it need not read them all.
//
// The log is a few documents, so that writers seldom meet. Each lists the sites of its latest versions, and changes in the
// same write as the record does. A reader knows from the versions what is new to it and whether it has missed any,
// so nothing depends on a clock and nothing has to be cleared away. It outlives a site that is removed, so it has only
// the [Hash] of each key.
package changelog

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	prefix = "sitewalk/changed/"
	// The log has so many documents, and each so many sites.
	parts, partLength = 16, 64
	// terminator follows each site.
	terminator = "\n"
)

// Hash returns what stands for a site's key in the log.
func Hash(site string) string { return storeio.HashedKey("", site) }

// Writer is a store that logs the site of each write of documents, which must all be of one site.
type Writer struct{ storage.Storage }

// PutDocuments implements [storage.Storage]. A conflict over the log is not the caller's, and is tried again.
func (w Writer) PutDocuments(ctx context.Context, documents []storage.Document) error {
	for len(documents) > 0 {
		part, err := storeio.Document(ctx, w.Storage, storeio.Everyone, prefix+strconv.Itoa(rand.IntN(parts)))
		if err != nil {
			return err
		}
		sites := append(sitesIn(part), Hash(documents[0].Site))
		part.Value = []byte(strings.Join(sites[max(len(sites)-partLength, 0):], terminator) + terminator)
		refusal := w.Storage.PutDocuments(ctx, append([]storage.Document{part}, documents...))
		if !errors.Is(refusal, storage.ErrConflict) {
			return refusal
		}
		now, err := storeio.Document(ctx, w.Storage, part.Site, part.Key)
		if err != nil {
			return err
		}
		if now.Version == part.Version {
			return refusal
		}
	}
	return nil
}

// sitesIn returns those of a part, the latest last.
func sitesIn(part storage.Document) []string {
	sites := strings.Split(string(part.Value), terminator)
	return sites[:len(sites)-1]
}

// Reader follows the log. The zero value has read none of it.
type Reader struct {
	versions map[string]int64
}

// Next returns the [Hash] of each site that has changed since the last call that succeeded, some perhaps twice. If complete is
// false, any other may have changed too: so it is at the first call, and after more changes than the log holds.
func (r *Reader) Next(ctx context.Context, store storage.Storage) (sites []string, complete bool, err error) {
	stored, err := store.Documents(ctx, storage.DocumentQuery{Site: storeio.Everyone, Prefix: prefix, Limit: parts})
	if err != nil {
		return nil, false, err
	}
	complete = r.versions != nil && len(stored) >= len(r.versions)
	versions := make(map[string]int64, len(stored))
	for _, part := range stored {
		versions[part.Key] = part.Version
		unread := int(part.Version - r.versions[part.Key])
		if unread == 0 {
			continue
		}
		if listed := sitesIn(part); unread > 0 && unread <= len(listed) {
			sites = append(sites, listed[len(listed)-unread:]...)
		} else {
			complete = false
		}
	}
	r.versions = versions
	return sites, complete, nil
}
