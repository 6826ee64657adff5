package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// folder has a file for each page, and its own state in a hidden folder.
type folder string

func (f folder) state(name string) string { return filepath.Join(string(f), ".ingest", name) }

func (f folder) page(url string) string { return filepath.Join(string(f), nameOf(url)+".md") }

// unsafeInName matches a URL's scheme and credentials, and all but the letters and digits of the rest.
var unsafeInName = regexp.MustCompile(`^[a-z]+://([^/]*@)?|[^a-z0-9]+`)

// nameOf returns a name for a URL that any file system takes. A site chooses its URLs, so no dot or slash of theirs is
// kept, and a hash tells apart those that differ only in case, in punctuation or past the limit.
func nameOf(url string) string {
	const limit = 100
	words := unsafeInName.ReplaceAllString(strings.ToLower(url), "-")
	sum := sha256.Sum256([]byte(url))
	return fmt.Sprintf("%s-%x", strings.Trim(words[:min(len(words), limit)], "-"), sum[:8])
}

// put writes a page under YAML front matter, whose quoted strings take Go's escapes.
func (f folder) put(page storage.MainContent) error {
	return f.replace(f.page(page.URL), fmt.Sprintf("---\nurl: %q\ntitle: %q\n---\n\n%s\n", page.URL, page.Title, page.Markdown))
}

func (f folder) remove(url string) error {
	if err := os.Remove(f.page(url)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// lastCrawl returns the ID of the crawl that a site's files are in step with, or 0.
func (f folder) lastCrawl(site string) (int64, error) {
	text, err := os.ReadFile(f.state(site))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(string(text), 10, 64)
}

func (f folder) setLastCrawl(site string, id int64) error {
	return f.replace(f.state(site), strconv.FormatInt(id, 10))
}

// replace gives a file its new content whole or not at all, even if the program is killed.
func (f folder) replace(path, content string) error {
	draft := f.state("draft")
	if err := os.WriteFile(draft, []byte(content), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
