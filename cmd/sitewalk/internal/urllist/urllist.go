// Package urllist reads the URLs out of a file: a plain list, CSV or TSV, an Excel workbook or JSON Lines.
package urllist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// List is what a file lists.
type List struct {
	// URLs are http(s) URLs and paths as they were written, each once.
	URLs []string
	// Notes say which part of a table they came from, and what was passed over. A plain list has none.
	Notes []string
}

var errNoURLs = errors.New("the file lists no URLs; each must start with http://, https:// or /")

// Read reads a file in any of the formats. Where it can be read in two ways, the error says how to settle that.
func Read(file []byte) (List, error) {
	list, err := read(file)
	seen := map[string]bool{}
	list.URLs = slices.DeleteFunc(list.URLs, func(url string) bool {
		repeated := seen[url]
		seen[url] = true
		return repeated
	})
	return list, err
}

func read(file []byte) (List, error) {
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return readWorkbook(file)
	}
	if bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")) {
		return List{}, errors.New("it is an xls workbook, or has a password; save it as xlsx or CSV")
	}
	file, _ = textutil.DecodeBOM(file)
	// Files that were joined have a byte order mark in the middle.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", textutil.BOM, "").Replace(string(file))
	text = strings.TrimRight(text, "\x00\x1a")
	if strings.Contains(text, "\x00") {
		return List{}, errors.New("it has NUL bytes, so it is not text in UTF-8; save it in that encoding")
	}
	if strings.HasPrefix(text, `{"`) {
		return readJSONLines(text)
	}
	return readText(text)
}

func readJSONLines(text string) (List, error) {
	var list List
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var object struct {
			URL *string `json:"url"`
		}
		if err := json.Unmarshal([]byte(line), &object); err != nil || object.URL == nil {
			return List{}, fmt.Errorf(`line %d is not a JSON object with a "url"`, i+1)
		}
		if *object.URL == "" {
			continue
		}
		if err := checkURL(*object.URL); err != nil {
			return List{}, fmt.Errorf("line %d: %w", i+1, err)
		}
		list.URLs = append(list.URLs, *object.URL)
	}
	if list.URLs == nil {
		return List{}, errNoURLs
	}
	return list, nil
}
