package main

import (
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestAnExportIsAListOfURLs(t *testing.T) {
	url := serve(t, demo.Handler())
	succeed(t, "crawl "+url)
	pages := len(decode[struct{}](t, succeed(t, "export pages")))
	for _, format := range []string{"jsonl", "csv", "xlsx"} {
		file := succeed(t, "export pages --format "+format)
		code, _, stderr := command(t, file, "crawl", url, "--urls", "-", "--db", format+".db")
		if code != 0 {
			t.Fatalf("%s: exit code %d: %s", format, code, stderr)
		}
		if got := len(decode[struct{}](t, succeed(t, "export pages --db "+format+".db"))); got != pages {
			t.Errorf("%s: %d pages, want %d", format, got, pages)
		}
	}
}

func TestATypoIsRefusedWhereverAnAddressIsTyped(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"crawl", "read", "check", "probe", "robots", "site add", "domain challenge", "opt-out add"} {
		for typed, likely := range map[string]string{"http//127.0.0.1:9": "http://127.0.0.1:9", "127,0,0,1": "127.0.0.1"} {
			code, _, stderr := command(t, "", append(strings.Fields(name), typed)...)
			if code != exitUsage || !strings.Contains(stderr, "did you mean "+likely+"?") {
				t.Errorf("%s %s: exit code %d: %s", name, typed, code, stderr)
			}
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

func TestAMissingDatabaseSaysWhatThatMeans(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, want := range map[string]string{
		"crawl --profile site-read": "so localhost is not verified",
		"read":                      "so localhost is not verified",
		"check":                     "so localhost is not verified",
		"probe":                     "no opt-out list",
	} {
		code, _, stderr := command(t, "", append(strings.Fields(name), "localhost:9", "--db", "new.db")...)
		wantText(t, stderr, "there is no database new.db", want)
		if files, _ := os.ReadDir("."); code != exitFailed || len(files) > 0 {
			t.Errorf("%s: exit code %d, and it left %v", name, code, files)
		}
	}
}

func TestRobotsReadsAFileInUTF16(t *testing.T) {
	file := string(textutil.ToUTF16([]byte("User-agent: *\r\nDisallow: /a\r\n")))
	for agent, want := range map[string]string{"SitewalkBot": "disallowed", "Googlebot": "allowed"} {
		code, stdout, _ := command(t, file, "robots", "/a", "--file", "-", "--agent", agent)
		if code != 0 || !strings.HasPrefix(stdout, want+" ") || !strings.Contains(stdout, "Google finds no rules") {
			t.Errorf("%s: exit code %d: %s", agent, code, stdout)
		}
	}
}

func TestNoOutputPassesControlsOn(t *testing.T) {
	const title = "a\u009b2J\u202eb"
	url := serve(t, testsite.HTML("<meta charset=utf-8><title>"+title+"</title><h1>"+title+"</h1><p>soap "+title))
	for _, line := range []string{"crawl " + url, "page /", "pages", "search soap", "findings", "export pages"} {
		for _, flags := range []string{"", " --json"} {
			if out := succeed(t, line+flags); strings.ContainsAny(out, "\u009b\u202e") {
				t.Errorf("%s%s printed %+q", line, flags, out)
			}
		}
	}
	wantText(t, succeed(t, "page / --json"), `a\u009b2J\u202eb`)
}
