package postgres

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

func TestDeletingCostsWhatIsDeleted(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]string{"without statistics": `SELECT`, "with statistics": `ANALYZE`} {
		t.Run(name, func(t *testing.T) {
			sqltest.DeletingCostsWhatIsDeleted(t, func() (storage.Storage, func() int) {
				pool := connect(t, pgtest.URL(t), func(config *pgxpool.Config) { config.MaxConns = 1 })
				return open(t, pool), func() int {
					execute(t, pool, prepare)
					return rowsRead(t, pool)
				}
			})
		})
	}
}

const linkCounts = `SELECT url || ' ' || blobs FROM sitewalk.urls ORDER BY url`

func TestDeletingLeavesNoTrace(t *testing.T) {
	t.Parallel()
	sqltest.DeletingLeavesNoTrace(t, func() (storage.Storage, func() string) {
		pool := pgtest.Pool(t)
		return open(t, pool), func() string {
			rows := query(t, pool, linkCounts)
			for _, table := range []string{"blobs", "page_embeddings", "links"} {
				rows = append(rows, table+" "+query(t, pool, "SELECT count(*) FROM sitewalk."+table)[0])
			}
			return strings.Join(rows, "\n")
		}
	})
}

func TestMigratingCountsTheLinksOfFormat1(t *testing.T) {
	pool := pgtest.Pool(t)
	scripts, err := sqlcommon.Migrations(migrationFiles)
	check(t, err)
	old := &Store{pool: pool, schema: "sitewalk", quoted: "sitewalk"}
	check(t, old.migrate(t.Context(), scripts[:1], false))
	execute(t, pool, `
		INSERT INTO sitewalk.urls (site_id, url) VALUES (1, 'a'), (1, 'b');
		INSERT INTO sitewalk.blobs (site_id, hash, kind, targets, data)
		VALUES (1, 'x', 'links', '{1,-2}', ''), (1, 'y', 'links', '{2}', ''), (1, 'z', 'html', NULL, '')`)
	open(t, pool)
	equal(t, "the counts", query(t, pool, linkCounts), []string{"a 1", "b 2"})
}
