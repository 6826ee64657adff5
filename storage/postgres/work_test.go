package postgres

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/storage"
)

// rowsRead counts the rows and index entries that a pool of one connection has read in the schema.
func rowsRead(t *testing.T, pool *pgxpool.Pool) int {
	t.Helper()
	execute(t, pool, `SELECT pg_stat_force_next_flush()`)
	rows, err := strconv.Atoi(query(t, pool, `
		SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = to_regnamespace('sitewalk')`)[0])
	check(t, err)
	return rows
}

func TestABatchDoesNotReadTheWholeSiteWithoutPreparedStatements(t *testing.T) {
	const batches, blobs = 20, 500
	pool := connect(t, pgtest.URL(t), func(config *pgxpool.Config) {
		config.MaxConns = 1
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	})
	store := open(t, pool)
	for i := range batches {
		var batch storage.Batch
		for j := range blobs {
			hash := storage.Hash(fmt.Sprint(j, "-", i))
			batch.Blobs = append(batch.Blobs, storage.Blob{Hash: hash, Kind: storage.BlobHTML, Data: []byte("data")})
		}
		commit(t, store, batch)
	}
	if rows := rowsRead(t, pool); rows > 3*batches*blobs {
		t.Errorf("storing %d blobs read %d rows", batches*blobs, rows)
	}
}
