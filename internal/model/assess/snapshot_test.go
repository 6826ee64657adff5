package assess_test

import (
	"context"
	"errors"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

var errNoBlobs = errors.New("the blobs cannot be read")

type withoutBlobs struct{ storage.Storage }

func (withoutBlobs) Blobs(context.Context, string, []storage.Hash) (map[storage.Hash][]byte, error) {
	return nil, errNoBlobs
}

func TestABlobThatCannotBeReadFailsTheAssessment(t *testing.T) {
	for _, failing := range []string{"earlier", "later"} {
		scenario(t, failing, func(w *world) {
			stores := map[string]storage.Storage{"earlier": w.store, "later": w.store}
			stores[failing] = withoutBlobs{w.store}
			earlier := w.crawl(defaults)
			w.override(testsite.Routes{"/": testsite.HTML(`<title>Closed</title><a href="/">Back soon</a>`)})
			later := w.crawl(defaults)
			site := must(model.Load(w.Context(), storeio.Crawl{Store: stores["later"], Site: siteKey, ID: later.ID}))(w)
			_, err := assess.Against(w.Context(), assess.Subject{Crawl: &later.Crawl, Site: site}, stores["earlier"], &earlier.Crawl)
			if !errors.Is(err, errNoBlobs) {
				w.Errorf("got %v, want %v", err, errNoBlobs)
			}
		})
	}
}
