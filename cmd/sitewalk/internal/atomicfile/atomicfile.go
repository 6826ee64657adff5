// Package atomicfile writes a file so that a failure leaves its earlier content.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Write gives a file new content. The file keeps its mode and its owner, and a symbolic link to it stays
// a link. A device, a pipe or an open descriptor such as /dev/stdout is simply written to.
func Write(name string, content []byte) error {
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	path, isDescriptor, err := follow(name)
	if err != nil {
		return err
	}
	if isDescriptor || old != nil && !old.Mode().IsRegular() {
		return os.WriteFile(name, content, 0o666)
	}
	if old == nil {
		return naming(name, replace(path, content, nil))
	}
	// Renaming would replace even a file that is protected from writing.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	err = replace(path, content, old)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EROFS) {
		err = overwrite(path, content)
	}
	return naming(name, err)
}

// follow returns the path that symbolic links lead to, which need not exist, unless they lead through the
// name of an open descriptor. They must not form a loop.
func follow(name string) (path string, isDescriptor bool, err error) {
	for {
		folder, base := filepath.Split(name)
		folder, err = filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", false, err
		}
		if folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") {
			return "", true, nil
		}
		path = filepath.Join(folder, base)
		target, notLink := os.Readlink(path)
		if notLink != nil {
			return path, false, nil //nolint:nilerr // It is the file itself, or where that will be.
		}
		name = target
		if !filepath.IsAbs(target) {
			name = folder + string(filepath.Separator) + target // Join would resolve ".." before links.
		}
	}
}

// replace writes a file beside the old one, if there is one, and renames it.
func replace(path string, content []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), ".sitewalk-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = cmp.Or(fill(file, content, old), file.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // The first error is the one to report.
	}
	return err
}

func fill(file *os.File, content []byte, old fs.FileInfo) error {
	if old != nil {
		if err := copyOwner(file, old); err != nil {
			return err
		}
		if err := file.Chmod(old.Mode().Perm()); err != nil { // The umask has had its say.
			return err
		}
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Sync()
}

// overwrite is for a file that may be written but not replaced: it is another user's, is mounted on its
// own, or lies in a folder that cannot be written. If writing fails, it puts the old content back.
func overwrite(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(content, 0)
	if err != nil {
		content = old
		_, _ = file.WriteAt(old, 0) // It needs no new space, and gets as far as the write that failed.
	}
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

// naming makes an error speak of the file that was asked for, and not of the temporary one.
func naming(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failure.Op, Path: name, Err: failure.Err}
	}
	return err
}
