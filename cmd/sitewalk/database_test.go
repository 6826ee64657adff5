package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAMistakeMakesNoDatabase(t *testing.T) {
	url := serve(t, demo.Handler())
	t.Setenv(cloudflareTokenVariable, "token")
	t.Setenv(cloudflareURLVariable, url)
	badKey := strings.Repeat("k", 5000)
	for line, want := range map[string]string{
		"crawl URL --site KEY":                                "site",
		"crawl URL --urls -":                                  "other.test",
		"crawl URL --baseline 1":                              "no crawl for --baseline",
		"domain challenge co.uk":                              "public suffix",
		"domain challenge shop.test --site KEY":               "site",
		"domain verify shop.test --resolver 127.0.0.1":        "domain challenge",
		"domain verify co.uk --cloudflare":                    "public suffix",
		"opt-out add ftp://":                                  "invalid",
		"site add URL --site KEY":                             "site",
		"site add URL --cadence 9999":                         "cadence",
		"serve --listen 127.0.0.1:0 --metrics without-a-port": "--metrics takes",
	} {
		t.Run(line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			args := strings.Fields(strings.NewReplacer("URL", url, "KEY", badKey).Replace(line))
			if code, _, stderr := command(t, "http://other.test/\n", args...); code == 0 ||
				!strings.Contains(strings.TrimPrefix(stderr, "sitewalk:"), want) {
				t.Errorf("got exit code %d and the error %q, want one with %q", code, stderr, want)
			}
			if files, _ := os.ReadDir("."); len(files) > 0 {
				t.Errorf("it left %v", files)
			}
		})
	}
}

// withStore opens the default database for the length of a call.
func withStore(t *testing.T, use func(storage.Storage) error) error {
	db, err := database.Open(t.Context(), database.Default, database.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(db.Store), db.Close())
}
