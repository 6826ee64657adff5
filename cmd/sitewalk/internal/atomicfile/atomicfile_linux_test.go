package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); string(got) != want {
		t.Errorf("%s holds %.20q, %v; want %q", name, got, err, want)
	}
}

// onFullDisk runs a write while no file can grow past 100 bytes.
func onFullDisk(t *testing.T, write func(string, []byte) error, name string) error {
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	return write(name, bytes.Repeat([]byte("x"), 1000))
}

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("report", []byte("old"), 0o600))
	for _, write := range []func(string, []byte) error{Write, overwrite} {
		err := onFullDisk(t, write, "report")
		if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), "write report") {
			t.Errorf("got the error %v", err)
		}
		wantContent(t, "report", "old")
	}
	if err := onFullDisk(t, Write, "new"); err == nil {
		t.Error("a new file was written")
	}
	if files, _ := os.ReadDir("."); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestAFileKeepsItsModeAndOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	for _, write := range []func(string, []byte) error{Write, overwrite} {
		for _, mode := range []os.FileMode{0o600, 0o666} {
			must(t, os.WriteFile("report", []byte("old and long"), 0o600))
			must(t, os.Chmod("report", mode))
			must(t, os.Chown("report", owner, -1))
			must(t, write("report", []byte("new")))
			wantContent(t, "report", "new")
			var got syscall.Stat_t
			must(t, syscall.Stat("report", &got))
			if os.FileMode(got.Mode).Perm() != mode || int(got.Uid) != owner {
				t.Errorf("got mode %o and owner %d, want %o and %d", got.Mode, got.Uid, mode, owner)
			}
		}
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("out", 0o700))
	must(t, os.Symlink("../report", "out/link"))
	must(t, os.Symlink("out/link", "latest"))
	for _, content := range []string{"through links to nothing", "through links to a file"} {
		must(t, Write("latest", []byte(content)))
		wantContent(t, "report", content)
	}
	must(t, os.Symlink("loop", "loop"))
	if err := Write("loop", nil); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop gave %v", err)
	}
}

func TestDescriptorsAreWrittenTo(t *testing.T) {
	t.Chdir(t.TempDir())
	redirected, err := os.Create("output")
	must(t, err)
	defer redirected.Close()
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	for from, to := range map[*os.File]*os.File{redirected: redirected, reader: writer} {
		must(t, Write(fmt.Sprint("/dev/fd/", to.Fd()), []byte("new")))
		got := make([]byte, 3)
		if _, err := from.Read(got); string(got) != "new" {
			t.Errorf("%s gave %q, %v", from.Name(), got, err)
		}
	}
}
