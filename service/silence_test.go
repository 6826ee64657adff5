package service_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// stalling is one process's way to the store, on which writes get no answer once it is cut.
type stalling struct {
	storage.Storage
	cut atomic.Bool
}

func (s *stalling) wait(ctx context.Context) error {
	if s.cut.Load() {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (s *stalling) Commit(ctx context.Context, batch storage.Batch) error {
	if err := s.wait(ctx); err != nil {
		return err
	}
	return s.Storage.Commit(ctx, batch)
}

func (s *stalling) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if err := s.wait(ctx); err != nil {
		return err
	}
	return s.Storage.PutDocuments(ctx, documents)
}

func TestAWorkerThatIsCutOffStopsBeforeAnotherTakesItsSite(t *testing.T) {
	scenario(t, slowChain(60), func(w *world) {
		w.add(shop, withOptions(sitewalk.Options{MaxDepth: sitewalk.NoLimit}))
		store := &stalling{Storage: w.store}
		w.start(w.serviceOn(store))
		time.Sleep(3500 * time.Millisecond)
		store.cut.Store(true)
		w.runFor(2 * time.Minute)
		w.wantWhole(shop, 60)
		w.wantOneRequestAtATime()
	})
}

func TestAJobThatKeepsRunningOutOfTimeIsGivenUp(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.config.Wiring.SecretHeaders = func(ctx context.Context, _ string) (http.Header, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		s := w.service()
		w.add(shop, service.Settings{})
		for range 20 {
			for _, ticket := range must(s.Due(w.Context()))(w.T) {
				ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
				_, _ = s.Work(ctx, ticket) // It is the record that tells.
				cancel()
			}
			time.Sleep(time.Hour)
		}
		if site := w.site(shop); site.State() != service.StateIdle || site.Last.Reason != service.ReasonTimedOut ||
			!strings.Contains(site.Last.Problem, "ran out of time") {
			w.Errorf("it is %s, with the job %+v and the result %+v", site.State(), site.Job, site.Last)
		}
	})
}
