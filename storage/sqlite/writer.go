package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
)

const (
	// checkpointAfter is how many bytes of the log are left to be copied into the file before that starts beside the writes.
	// The log can start again only once none is left, so at maxLog the writes wait for the last of them.
	checkpointAfter = 24 << 20
	maxLog          = 96 << 20
)

// writer is the one connection that writes. SQLite has one writer at a time, and queueing here is fair, where
// several connections would poll for the file's lock.
type writer struct {
	*sql.DB
	lanes map[writeKind]lane
	// turn is held through a transaction, and guards the fields below.
	turn     chan struct{}
	prepared map[string]*sql.Stmt
	packer   packer

	checkpoints   *sql.DB
	checkpointing atomic.Bool
	background    sync.WaitGroup
}

func newWriter(f file) (*writer, error) {
	// With WAL, NORMAL survives a killed process and keeps the file sound through a
	// power cut, which can cost only the last batches. The crawl fetches those again.
	source := f.source() + "&_pragma=synchronous(NORMAL)"
	// The driver's allocator makes the page cache cost about twice its size.
	db, err := sql.Open("sqlite", source+"&_txlock=immediate&_pragma=cache_size(-8000)&_pragma=wal_autocheckpoint(0)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	checkpoints, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	checkpoints.SetMaxOpenConns(1)
	return &writer{
		DB: db, lanes: map[writeKind]lane{quickWrite: make(lane), bulkyWrite: make(lane)}, turn: make(chan struct{}, 1),
		prepared: map[string]*sql.Stmt{}, checkpoints: checkpoints,
	}, nil
}

func (w *writer) Close() error {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	w.background.Wait()
	return errors.Join(w.checkpoints.Close(), w.DB.Close())
}

// transact is for the holder of the turn.
func (w *writer) transact(ctx context.Context, work func(*transaction)) error {
	var used map[string]*sql.Stmt
	err := transact(ctx, w.DB, func(t *transaction) {
		t.writer = w
		used = t.statements
		work(t)
	})
	if err != nil {
		return err
	}
	// Neither of these is part of the write, and the next one tries again if they fail.
	ctx = context.WithoutCancel(ctx)
	for query := range used {
		if w.prepared[query] == nil {
			w.prepared[query], _ = w.PrepareContext(ctx, query)
		}
	}
	w.checkpoint(ctx)
	return nil
}

// checkpoint copies the log into the file when that is due. It waits for the disk twice, which the writes need not.
func (w *writer) checkpoint(ctx context.Context) {
	const copyLog = `PRAGMA wal_checkpoint(PASSIVE)`
	var busy, logged, copied int
	if w.QueryRowContext(ctx, `PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &logged, &copied) != nil {
		return
	}
	switch size := w.packer.pageSize; {
	case logged*size >= maxLog:
		w.background.Wait()
		_, _ = w.ExecContext(ctx, copyLog)
	case (logged-copied)*size >= checkpointAfter && !w.checkpointing.Swap(true):
		w.background.Go(func() {
			defer w.checkpointing.Store(false)
			_, _ = w.checkpoints.ExecContext(ctx, copyLog)
		})
	}
}
