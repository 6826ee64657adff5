package verify_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

type readCounter struct {
	storage.Storage
	reads int
}

func (c *readCounter) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	c.reads++
	return c.Storage.Documents(ctx, query)
}

func TestTheOptOutListIsReadOnceASecondForAnyNumberOfHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &readCounter{Storage: memory.New()}
		verifier, err := verify.New(store.Storage, verify.Config{})
		if err != nil {
			t.Fatal(err)
		}
		authorize := verify.HonorOptOuts(store)
		for i := range 5000 {
			if err := authorize(t.Context(), "shop.test", fmt.Sprintf("https://www.host%d.test/", i)); err != nil {
				t.Fatal(err)
			}
		}
		if store.reads != 1 {
			t.Errorf("the store was read %d times", store.reads)
		}
		if _, err := verifier.OptOut(t.Context(), "host7.test", ""); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if err := authorize(t.Context(), "shop.test", "https://cdn.host7.test:8443/a.png"); !errors.Is(err, verify.ErrOptedOut) {
			t.Errorf("a second after it opted out: %v", err)
		}
	})
}
