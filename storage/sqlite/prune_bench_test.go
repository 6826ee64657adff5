//go:build unix

package sqlite

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// pruningCost returns the CPU time for each crawl deleted, in pruning a history down to one.
func pruningCost(b *testing.B, store storage.Storage, crawls int) time.Duration {
	sqltest.AddCrawls(b, store, 1, int64(crawls))
	before := cpuTime(b)
	pruned, err := archive.New(store).Prune(b.Context(), sqltest.Site, archive.Policy{KeepCrawls: 1})
	if err != nil || len(pruned.Deleted) != crawls-1 {
		b.Fatalf("it deleted %d of %d crawls, with error %v", len(pruned.Deleted), crawls, err)
	}
	return (cpuTime(b) - before) / time.Duration(crawls-1)
}

// BenchmarkPrune reports what deleting a crawl costs in a longer history, as a multiple of its cost among 15.
func BenchmarkPrune(b *testing.B) {
	for name, open := range map[string]func(*testing.B) storage.Storage{
		"memory": func(*testing.B) storage.Storage { return memory.New() },
		"sqlite": func(b *testing.B) storage.Storage {
			store, err := Open(b.Context(), filepath.Join(b.TempDir(), "x.db"))
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { _ = store.Close() }) // The file is thrown away.
			return store
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				short := pruningCost(b, open(b), 15)
				b.ReportMetric(short.Seconds()*1000, "cpu-ms/crawl-of-15")
				for _, crawls := range []int{60, 300} {
					b.ReportMetric(float64(pruningCost(b, open(b), crawls))/float64(short), fmt.Sprint("times-among-", crawls))
				}
			}
		})
	}
}
