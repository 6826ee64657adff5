package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"

	codes "modernc.org/sqlite/lib"

	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// applicationID marks a file as sitewalk's. It spells "SWLK".
const applicationID = 0x53574c4b

// pageSize is a new file's. Larger pages write blobs faster, but make each change to an index cost more.
const pageSize = 8192

//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrations() ([]string, error) { return sqlcommon.Migrations(migrationFiles) }

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// storedFormat returns the database's format, 0 for an empty one. It refuses a
// database that is not sitewalk's or is newer than the latest known.
func storedFormat(ctx context.Context, db rowQuerier, latest int) (int, error) {
	var id, format, objects int
	err := db.QueryRowContext(ctx, `
		SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &format, &objects)
	switch {
	case err != nil:
		return 0, err
	case id != applicationID && (id != 0 || format != 0 || objects != 0):
		return 0, errors.New("it is another program's SQLite database")
	}
	return format, sqlcommon.CheckFormat(format, latest)
}

// checkFormatWithLog checks the format of a database that has a log beside it. It only reads, since
// closing a connection that can write would fold the log into the file.
func (s *Store) checkFormatWithLog(ctx context.Context) error {
	if !s.file.stamp(logSuffix).exists {
		return nil
	}
	db, err := sql.Open("sqlite", s.file.source()+"&mode=ro")
	if err != nil {
		return err
	}
	if _, err = storedFormat(ctx, db, s.format); resultCode(err) != 0 {
		err = nil // A connection that can write may get further, and if not it fails likewise.
	}
	return errors.Join(err, db.Close())
}

// checkReadable is for a database that cannot be migrated. It notes which queries that can answer.
func (s *Store) checkReadable(ctx context.Context) error {
	format, err := read(s, func(r *reader) (int, error) { return storedFormat(ctx, r.db, s.format) })
	if err == nil && format == 0 {
		return errNotWritable
	}
	if err == nil {
		s.isFormer.Store(format <= lastFormerFormat)
	}
	switch resultCode(err) {
	case codes.SQLITE_CANTOPEN:
		return errors.New("this user may not read the file, or the -wal or -shm file beside it")
	case codes.SQLITE_READONLY:
		return errors.New("a write to it was interrupted; open it once as a user who may write to it")
	}
	return err
}

// migrate brings the database to the format of the last script. It writes
// nothing to one that is up to date or that it refuses.
func migrate(ctx context.Context, db *sql.DB, scripts []string) error {
	format, err := storedFormat(ctx, db, len(scripts))
	if err != nil || format == len(scripts) {
		return err
	}
	if format == 0 {
		// These take effect only outside a transaction, the first two only in an empty file.
		settings := fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`, pageSize)
		if _, err := db.ExecContext(ctx, settings); err != nil {
			return err
		}
	}
	return transact(ctx, db, func(t *transaction) {
		// Another process may have got here first.
		format, t.err = storedFormat(ctx, t.tx, len(scripts))
		for i := format; i < len(scripts) && t.err == nil; i++ {
			if t.runScript(scripts[i]); t.err != nil {
				t.err = fmt.Errorf("migrating to format %d: %w", i+1, t.err)
			}
		}
		t.shrink()
		t.exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(scripts)))
	})
}

// runScript runs a migration, and then the statements that it selects. SQL has no other way to reach tables whose names vary.
func (t *transaction) runScript(script string) {
	var statement string
	var statements []string
	t.each([]any{&statement}, func() { statements = append(statements, statement) }, script)
	for _, statement := range statements {
		t.exec(statement)
	}
}
