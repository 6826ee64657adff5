//go:build unix

package sqlite

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// rerunWithoutRoot runs a test again as a user whom file modes bind, if they do not bind this one.
func rerunWithoutRoot(t *testing.T) bool {
	t.Helper()
	if os.Geteuid() != 0 {
		return false
	}
	const nobody = 65534
	dir := t.TempDir()
	must(0, errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chown(dir, nobody, nobody)))(t)
	program := filepath.Join(dir, "test")
	must(0, os.WriteFile(program, must(os.ReadFile(must(os.Executable())(t)))(t), 0o755))(t)
	child := exec.CommandContext(t.Context(), program, "-test.v", "-test.run=^"+t.Name()+"$")
	child.Dir = dir
	child.Env = []string{"TMPDIR=" + dir}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("without root: %v\n%s", err, output)
	}
	return true
}

func chmod(t *testing.T, path string, mode fs.FileMode) {
	t.Helper()
	must(0, os.Chmod(path, mode))(t)
	t.Cleanup(func() { _ = os.Chmod(path, 0o700) }) // A file may be gone.
}

func putKey(t *testing.T, store *Store, key string) error {
	return store.PutDocuments(t.Context(), []storage.Document{{Site: "s", Key: key, Value: []byte("v")}})
}

func wantKeys(t *testing.T, store *Store, want ...string) {
	t.Helper()
	var keys []string
	for _, document := range must(store.Documents(t.Context(), storage.DocumentQuery{Limit: 10}))(t) {
		keys = append(keys, document.Key)
	}
	if diff := cmp.Diff(want, keys); diff != "" {
		t.Errorf("documents (-want +got):\n%s", diff)
	}
}

func contentsOf(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	for _, entry := range must(os.ReadDir(dir))(t) {
		contents[entry.Name()] = must(os.ReadFile(filepath.Join(dir, entry.Name())))(t)
	}
	return contents
}

func TestANewDatabaseIsItsOwnersAloneAndAnotherKeepsItsMode(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "shared.db"), nil, 0o664))(t)
	must(0, os.Symlink("target.db", filepath.Join(dir, "link.db")))(t)
	for _, name := range []string{"new.db", "shared.db", "link.db"} {
		must(0, putKey(t, openStore(t, filepath.Join(dir, name)), "k"))(t)
	}
	for name, want := range map[string]fs.FileMode{"new.db": 0o600, "shared.db": 0o664, "target.db": 0o600} {
		for _, suffix := range []string{"", logSuffix, logIndexSuffix} {
			if got := must(os.Stat(filepath.Join(dir, name+suffix)))(t).Mode(); got != want {
				t.Errorf("%s has mode %s, want %s", name+suffix, got, want)
			}
		}
	}
}

// leaveBehind copies some of the files of an open database, which has the document "a" in its file and "b" in its log.
func leaveBehind(t *testing.T, suffixes []string) (path string) {
	t.Helper()
	live := filepath.Join(t.TempDir(), "x.db")
	store := openStore(t, live)
	must(0, putKey(t, store, "a"))(t)
	must(store.writer.ExecContext(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)"))(t)
	must(0, putKey(t, store, "b"))(t)
	path = filepath.Join(t.TempDir(), "x.db")
	for _, suffix := range suffixes {
		must(0, os.WriteFile(path+suffix, must(os.ReadFile(live+suffix))(t), 0o600))(t)
	}
	return path
}

func TestADatabaseThatCannotBeWrittenIsReadWholeAndLeftAsItIs(t *testing.T) {
	if rerunWithoutRoot(t) {
		return
	}
	for _, left := range []struct {
		name           string
		suffixes, want []string
	}{
		{"no log", []string{""}, []string{"a"}},
		{"a log", []string{"", logSuffix}, []string{"a", "b"}},
		{"a log and its index", []string{"", logSuffix, logIndexSuffix}, []string{"a", "b"}},
	} {
		for _, modes := range []struct {
			name                 string
			folder, file, beside fs.FileMode
		}{
			{"folder", 0o500, 0o600, 0o400},
			{"files", 0o700, 0o400, 0o400},
			{"folder and files", 0o500, 0o400, 0o400},
		} {
			t.Run(left.name+"/"+modes.name, func(t *testing.T) {
				path := leaveBehind(t, left.suffixes)
				dir := filepath.Dir(path)
				link := filepath.Join(t.TempDir(), "link.db")
				must(0, os.Symlink(path, link))(t)
				for _, suffix := range left.suffixes[1:] {
					chmod(t, path+suffix, modes.beside)
				}
				chmod(t, path, modes.file)
				chmod(t, dir, modes.folder)
				before := contentsOf(t, dir)
				for _, name := range []string{path, link} {
					store := must(Open(t.Context(), name))(t)
					wantKeys(t, store, left.want...)
					if err := putKey(t, store, "c"); !errors.Is(err, storage.ErrReadOnly) || !strings.Contains(err.Error(), name) {
						t.Errorf("writing gave error %v", err)
					}
					must(0, store.Close())(t)
				}
				if !cmp.Equal(before, contentsOf(t, dir)) {
					t.Error("the files were changed")
				}
			})
		}
	}
}

func TestALogThatCannotBeReadIsNotPassedOver(t *testing.T) {
	if rerunWithoutRoot(t) {
		return
	}
	for _, suffixes := range [][]string{{"", logSuffix}, {"", logSuffix, logIndexSuffix}} {
		path := leaveBehind(t, suffixes)
		chmod(t, path+logSuffix, 0)
		chmod(t, filepath.Dir(path), 0o500)
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "may not read") {
			t.Errorf("with the files %q: got error %v", suffixes, err)
		}
	}
}

func TestAReaderWithoutLocksSeesWhatTheOwnerWritesLater(t *testing.T) {
	for _, suffixes := range [][]string{{""}, {"", logSuffix}} {
		path := leaveBehind(t, suffixes)
		keys := []string{"a", "b"}[:len(suffixes)]
		chmod(t, path, 0o400)
		reader := openStore(t, path)
		wantKeys(t, reader, keys...)
		chmod(t, path, 0o600)

		owner := must(Open(t.Context(), path))(t)
		must(0, putKey(t, owner, "c, in the file"))(t)
		must(0, owner.Close())(t)
		keys = append(keys, "c, in the file")
		wantKeys(t, reader, keys...)

		must(0, putKey(t, openStore(t, path), "d, in the log"))(t)
		wantKeys(t, reader, append(keys, "d, in the log")...)
	}
}
