package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// kv stands in for your database: an ordered map with transactions, which is what
// bbolt, Badger and FoundationDB offer too. It lives in memory, logs each transaction
// to a file as a line, and serves one process.
type kv struct {
	mu     sync.Mutex
	log    *os.File
	end    int64 // of the last whole line
	values map[string][]byte
	sorted []string // nil when out of date
}

func openKV(path string) (*kv, error) {
	log, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	db := &kv{log: log, values: map[string][]byte{}}
	for lines := bufio.NewReader(log); ; {
		var changes map[string][]byte
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // Half a line is a transaction that never committed.
			return db, nil
		}
		if err == nil {
			err = json.Unmarshal(line, &changes)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("reading %s: %w", path, err), log.Close())
		}
		db.apply(changes, len(line))
	}
}

func (db *kv) apply(changes map[string][]byte, logged int) {
	for key, value := range changes {
		db.sorted = nil
		db.values[key] = value
		if value == nil {
			delete(db.values, key)
		}
	}
	db.end += int64(logged)
}

// transact runs work alone, and keeps its changes unless it fails.
func (db *kv) transact(ctx context.Context, work func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	t := &tx{db: db, changes: map[string][]byte{}}
	if err := errors.Join(work(t), t.err); err != nil || len(t.changes) == 0 {
		return err
	}
	line, err := json.Marshal(t.changes)
	if err == nil {
		_, err = db.log.WriteAt(append(line, '\n'), db.end)
	}
	if err == nil {
		db.apply(t.changes, len(line)+1)
	}
	return err
}

// tx is a transaction, whose values are JSON. It remembers an error, and then fails.
type tx struct {
	db      *kv
	changes map[string][]byte // nil deletes
	err     error
}

func put[T any](t *tx, key string, value T) {
	encoded, err := json.Marshal(value)
	t.changes[key] = encoded
	t.err = errors.Join(t.err, err)
}

func get[T any](t *tx, key string) (value T, found bool) {
	encoded := t.raw(key)
	if encoded != nil {
		t.err = errors.Join(t.err, json.Unmarshal(encoded, &value))
	}
	return value, encoded != nil
}

func (t *tx) raw(key string) []byte {
	if value, changed := t.changes[key]; changed {
		return value
	}
	return t.db.values[key]
}

func (t *tx) has(key string) bool { return t.raw(key) != nil }
func (t *tx) delete(key string)   { t.changes[key] = nil }

// keys yields, in order and from prefix+from on, the keys with a prefix that were there
// when the transaction began and still are.
func (t *tx) keys(prefix, from string) iter.Seq[string] {
	if t.db.sorted == nil {
		t.db.sorted = slices.Sorted(maps.Keys(t.db.values))
	}
	start, _ := slices.BinarySearch(t.db.sorted, prefix+from)
	return func(yield func(string) bool) {
		for _, key := range t.db.sorted[start:] {
			if !strings.HasPrefix(key, prefix) || t.has(key) && !yield(key) {
				return
			}
		}
	}
}
