package sitewalk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
)

// Reader makes a page of a file that is not HTML, such as a PDF. The page is searched, exported and compared like any
// other, and has [storage.Page.ReadAs] set. The audit and the checks go on treating it as a file.
//
// A site keeps its history when readers are added, changed or removed. A crawl is resumed or shared only with the same ones.
type Reader struct {
	// Read is given a whole body of at most [Options.MaxPageBytes], which it may keep. That of a text type other than
	// text/xml has been converted to UTF-8. It is called from many goroutines, and must return once ctx has ended.
	//
	// An error or a panic leaves this one file unread, with [storage.ReasonReaderFailed], and the next crawl tries it again.
	// An error that matches [ErrHalt] interrupts the crawl.
	Read func(ctx context.Context, url string, body []byte) (Document, error)
	// Version should be raised when Read changes what it returns. Otherwise a file that answers 304 keeps its earlier text.
	Version int
}

// Document is what a [Reader] finds in a file. It is plain text, in which nothing is taken for markup.
type Document struct {
	// Title may be empty.
	Title string
	// Text has a blank line or a form feed between paragraphs.
	Text string
}

// read reports a failure that concerns only this file as a [record.Unreadable].
func (r Reader) read(ctx context.Context, url string, body []byte) (title, text string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = record.Unreadable(fmt.Sprint("the reader panicked: ", value))
		}
	}()
	document, err := r.Read(ctx, url, body)
	if err == nil || errors.Is(err, ErrHalt) {
		return document.Title, document.Text, err
	}
	return "", "", record.Unreadable("the reader failed: " + err.Error())
}

// mediaType returns a key of [Wiring.Readers] in lower case and without parameters, or "" if it names no one type.
func mediaType(key string) string {
	kind, _, err := mime.ParseMediaType(key)
	if err != nil || !strings.Contains(kind, "/") || strings.Contains(kind, "*") {
		return ""
	}
	return kind
}

func (c *Crawler) checkReaders() error {
	taken := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(c.wiring.Readers)) {
		kind := mediaType(key)
		switch {
		case kind == "":
			return fmt.Errorf("%w reader for %q: it takes one media type, such as application/pdf", ErrInvalid, key)
		case record.IsHTML(kind):
			return fmt.Errorf("%w reader for %q: the crawler reads HTML itself", ErrInvalid, key)
		case c.wiring.Readers[key].Read == nil:
			return fmt.Errorf("%w reader for %q: its Read is nil", ErrInvalid, key)
		case taken[kind]:
			return fmt.Errorf("%w reader for %q: there is another for %s", ErrInvalid, key, kind)
		}
		taken[kind] = true
	}
	return nil
}

func (c *Crawler) readers() record.Readers {
	readers := record.Readers{}
	for key, reader := range c.wiring.Readers {
		readers[mediaType(key)] = record.Reader{Version: reader.Version, Read: reader.read}
	}
	return readers
}

func (c *Crawler) hasReader(kind string) bool {
	_, found := c.readers()[kind]
	return found
}
