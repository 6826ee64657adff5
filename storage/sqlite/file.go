package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

// What SQLite adds to a database's name for the files beside it.
const (
	logSuffix      = "-wal"
	logIndexSuffix = "-shm"
	journalSuffix  = "-journal" // in place of those two, in a copy that is not in WAL mode
)

var errNotWritable = fmt.Errorf("%w: the file or its folder is not writable", storage.ErrReadOnly)

// file is the absolute path of a database, without symbolic links.
type file string

// locate finds the database at a path, or creates an empty one. It checks for the mistakes that SQLite reports only
// as "unable to open database file".
func locate(path string) (file, error) {
	if path == "" || path == ":memory:" {
		return "", errors.New("a file name is needed; package memory keeps crawls in memory")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := statOrCreate(absolute)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the folder %s does not exist", filepath.Dir(path))
	case err != nil:
		return "", errors.Unwrap(err)
	case info.IsDir():
		return "", errors.New("it is a folder")
	case !info.Mode().IsRegular() || info.Size() == 1:
		// SQLite takes a file of one byte for an empty database, and overwrites it.
		return "", errors.New("it is not a SQLite database")
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return file(resolved), err
}

// creating keeps SQLite from a new file until that is closed. Closing a file ends all the process's locks on it.
var creating sync.Mutex

// statOrCreate makes a missing file for its owner alone. SQLite gives the files beside it the same mode.
func statOrCreate(path string) (fs.FileInfo, error) {
	creating.Lock()
	defer creating.Unlock()
	info, err := os.Stat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	created, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrPermission) {
		return nil, &fs.PathError{Op: "create", Path: path, Err: errors.New("its folder is not writable")}
	}
	if err != nil {
		return nil, err
	}
	if err := created.Close(); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// source returns the driver's name for the file.
func (f file) source() string {
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(f)), "/")}
	return fmt.Sprintf("%s?_pragma=busy_timeout(%d)", source.String(), busyTimeout.Milliseconds())
}

// writable reports whether this process can write the database, and can write or create its log.
// A file that is marked read-only is so for root too.
func (f file) writable() bool {
	path := string(f)
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o222 == 0 || !mayWrite(path) {
		return false
	}
	return mayWrite(filepath.Dir(path)) || mayWrite(path+logSuffix) && mayWrite(path+logIndexSuffix)
}

// fileState changes whenever a database is written.
type fileState struct{ database, log, logIndex, journal stamp }

type stamp struct {
	exists   bool
	size     int64
	modified int64 // Unix nanoseconds
}

func (f file) state() fileState {
	return fileState{f.stamp(""), f.stamp(logSuffix), f.stamp(logIndexSuffix), f.stamp(journalSuffix)}
}

func (f file) stamp(suffix string) stamp {
	info, err := os.Stat(string(f) + suffix)
	if err != nil {
		return stamp{}
	}
	return stamp{exists: true, size: info.Size(), modified: info.ModTime().UnixNano()}
}
