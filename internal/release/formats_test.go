package release

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
	"github.com/sitewalk-go/sitewalk/verify"
)

func unzip(t *testing.T, path string) []byte {
	file := must(os.Open(path))(t)
	defer file.Close()
	return must(io.ReadAll(must(gzip.NewReader(file))(t)))(t)
}

func openSQLite(t *testing.T, content []byte) storage.Storage {
	path := filepath.Join(t.TempDir(), "sample.db")
	must(0, os.WriteFile(path, content, 0o600))(t)
	store := must(sqlite.Open(t.Context(), path))(t)
	t.Cleanup(func() { must(0, store.Close())(t) })
	return store
}

// adapters open a copy of a format's sample.
var adapters = map[string]func(t *testing.T, folder string) storage.Storage{
	"sqlite": func(t *testing.T, folder string) storage.Storage {
		return openSQLite(t, unzip(t, folder+"/sqlite.db.gz"))
	},
	"postgres": func(t *testing.T, folder string) storage.Storage {
		url := pgtest.URL(t)
		restoring := must(pgx.Connect(t.Context(), url))(t) // Of its own, as a dump changes the session's settings.
		defer restoring.Close(t.Context())
		must(restoring.Exec(t.Context(), string(unzip(t, folder+"/postgres.sql.gz"))))(t)
		pool := must(pgxpool.New(t.Context(), url))(t)
		t.Cleanup(pool.Close)
		return must(postgres.Open(t.Context(), pool, postgres.Config{MustExist: true}))(t)
	},
}

func TestEveryReleasedFormatOpensWholeAndGoesOnWorking(t *testing.T) {
	folders := must(filepath.Glob("testdata/format*"))(t)
	for adapter, open := range adapters {
		scripts := must(filepath.Glob(root + "/storage/" + adapter + "/migrations/*.sql"))(t)
		if !slices.Contains(folders, fmt.Sprint("testdata/format", len(scripts))) {
			t.Errorf("%s has format %d, and the samples are %v", adapter, len(scripts), folders)
		}
		for _, folder := range folders {
			t.Run(filepath.Base(folder)+"/"+adapter, func(t *testing.T) {
				store := open(t, folder)
				wantWhole(t, store, folder+"/"+adapter+".json.gz")
				answerFrom(t, store)
				crawlInto(t, store)
				outliveTemplated(t, store)
			})
		}
	}
}

func TestEveryReleasedFormatIsReadWholeFromAFileThatCannotBeMigrated(t *testing.T) {
	for _, folder := range must(filepath.Glob("testdata/format*"))(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "sample.db")
			must(0, os.WriteFile(path, unzip(t, folder+"/sqlite.db.gz"), 0o400))(t)
			store := must(sqlite.Open(t.Context(), path))(t)
			defer store.Close()
			wantWhole(t, store, folder+"/sqlite.json.gz")
			searchIn(t, store)
		})
	}
}

// wantWhole checks that a store gives all that was read from it when its sample was written.
func wantWhole(t *testing.T, store storage.Storage, contents string) {
	t.Helper()
	var was, now any
	must(0, json.Unmarshal(unzip(t, contents), &was))(t)
	must(0, json.Unmarshal(must(json.Marshal(contentsOf(t, store)))(t), &now))(t)
	if path := lacking(was, now); path != "" {
		t.Error(path)
	}
}

func searchIn(t *testing.T, store storage.Storage) {
	ctx, inv := t.Context(), inventory.New(store, inventory.Config{})
	crawl := must(archive.New(store).LatestWithText(ctx, shop))(t)
	for _, mode := range []inventory.SearchMode{inventory.SearchText, inventory.SearchSemantic} {
		hits := must(inv.Search(ctx, crawl, inventory.Query{Text: "punctures", Mode: mode}))(t)
		if !slices.ContainsFunc(hits, func(hit inventory.Hit) bool { return hit.URL == home+"guides/fix-a-puncture" }) {
			t.Errorf("a %s search found %v", mode, hits)
		}
	}
}

// answerFrom asks what is worked out from the store, and so may get better from release to release.
func answerFrom(t *testing.T, store storage.Storage) {
	ctx, inv := t.Context(), inventory.New(store, inventory.Config{})
	crawl := must(archive.New(store).LatestWithText(ctx, shop))(t)
	searchIn(t, store)
	if sheet := must(inv.Facts(ctx, crawl, inventory.FactOptions{}))(t); len(sheet.Facts) == 0 {
		t.Error("there are no facts")
	}
	read := must(archive.New(store).Latest(ctx, shop))(t)
	if summary := must(verify.Summarize(ctx, read))(t); len(summary.Phone.Values) != 1 || len(summary.Hours.Values) == 0 {
		t.Errorf("the site read states the phone %+v and the hours %+v", summary.Phone, summary.Hours)
	}
	if again := must(sitewalk.Reanalyze(ctx, store, shop, crawl.ID))(t); again.Summary.DuplicatePages != 2 {
		t.Errorf("the stored signatures give %d near-duplicates, want 2", again.Summary.DuplicatePages)
	}
	must(0, report.Write(ctx, io.Discard, store, crawl, report.Options{}))(t)
}

func crawlInto(t *testing.T, store storage.Storage) {
	ctx := t.Context()
	again := crawlShop(t, store, shop, 0, verify.BusinessExtractor())
	resumed := resume(t, store)
	if resumed.ID != 1 || resumed.Counts.Total() != again.Counts.Total() || !resumed.Complete {
		t.Errorf("the interrupted crawl went on as crawl %d with %+v, want 1 with %+v", resumed.ID, resumed.Counts, again.Counts)
	}
	auditor := must(audit.New(store, audit.Options{}))(t)
	if result := must(auditor.Audit(ctx, again))(t); result.Baseline != 2 || len(result.Waived) != 1 {
		t.Errorf("a new crawl is compared with crawl %d and has %d causes waived, want 2 and 1", result.Baseline, len(result.Waived))
	}
	if fixes := must(auditor.CheckFixes(ctx, again))(t); len(fixes) != 1 || fixes[0].State != audit.FixStillThere {
		t.Errorf("after a new crawl the fixes are %+v", fixes)
	}
	if pruned := must(archive.New(store).Prune(ctx, shop, archive.Policy{KeepCrawls: 1}))(t); len(pruned.Deleted) != 2 {
		t.Errorf("pruning gave %+v, want two crawls deleted", pruned)
	}
	page := must(again.Page(ctx, home))(t)
	if html := must(again.HTML(ctx, page))(t); int64(len(html)) != page.Size {
		t.Errorf("after pruning the homepage has %d bytes of its %d", len(html), page.Size)
	}
}
