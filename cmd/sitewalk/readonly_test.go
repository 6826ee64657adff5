package main

import (
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestEveryQuestionIsAnsweredFromADatabaseThatCannotBeWritten(t *testing.T) {
	site := serve(t, demo.Handler())
	// The library's crawl leaves no audit, facts or vectors.
	err := withStore(t, func(store storage.Storage) error {
		crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
		if err != nil {
			return err
		}
		_, err = crawler.Crawl(t.Context(), site)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(database.Default, 0o400); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"crawls", "summary", "audit", "findings", "report audit.html", "export pages", "export findings", "facts",
		"search steel", "search bicycle --semantic", "similar " + site + "/shop/", "suggest", "topics",
	} {
		succeed(t, line)
	}
	for _, line := range []string{"crawl " + site, "prune --keep 1", "embed", "opt-out add example.test"} {
		code, _, stderr := command(t, "", strings.Fields(line)...)
		if code != exitFailed || !strings.Contains(stderr, "not writable") {
			t.Errorf("sitewalk %s: exit code %d: %s", line, code, stderr)
		}
	}
}
