package postgres

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/pgtest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/storagetest"
)

func TestContract(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) func() storage.Storage {
		pool := pgtest.Pool(t)
		return func() storage.Storage {
			s, err := Open(t.Context(), pool, Config{})
			if err != nil {
				t.Fatal(err)
			}
			return s
		}
	})
}
