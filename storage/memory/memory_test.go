package memory_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/storagetest"
)

func TestContract(t *testing.T) {
	storagetest.Run(t, func(*testing.T) func() storage.Storage {
		store := memory.New()
		return func() storage.Storage { return store }
	})
}
