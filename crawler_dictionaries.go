package sitewalk

import (
	"github.com/sitewalk-go/sitewalk/internal/store/dictionary"
	"github.com/sitewalk-go/sitewalk/storage"
)

// loadDictionaries reads the site's dictionaries, and has the crawl refer to them.
func (r *run) loadDictionaries() (err error) {
	if r.dictionaries, err = dictionary.Load(r.journal.Context(), r.store, r.site); err != nil {
		return err
	}
	if references := r.dictionaries.References(r.options.Keep == KeepHTML); len(references) > 0 {
		r.journal.Write(storage.Batch{Blobs: references})
	}
	return nil
}

// minDictionaryURLs is how large a crawl must be known to be. A smaller one saves too little to pay for the training.
const minDictionaryURLs = 200

// learn returns any dictionaries that some pages' blobs lead to. A dictionary outlives its crawl, so none
// is made of what only those who sign in may see, nor by a site read.
func (r *run) learn(blobs []storage.Blob) []storage.Blob {
	if r.journal.Crawl.SignedIn || r.options.Keep == KeepMinimal {
		return nil
	}
	if r.frontier.tracked()-r.frontier.unrequested < minDictionaryURLs || over(minDictionaryURLs, r.options.MaxPages) {
		return nil
	}
	return r.dictionaries.Learn(r.journal.Context(), blobs)
}
