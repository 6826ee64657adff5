package main

import (
	"fmt"
	"io"
	"os"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/urllist"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// readFile reads a file, or standard input for "-".
func (a *app) readFile(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(a.stdin)
	}
	return os.ReadFile(name)
}

// readURLList reads the file of --urls, and says what it made of anything but a plain list.
func (a *app) readURLList(name string) ([]string, error) {
	file, err := a.readFile(name)
	if err != nil {
		return nil, err
	}
	list, err := urllist.Read(file)
	if err != nil {
		return nil, usageError{fmt.Errorf("%s: %w", name, err)}
	}
	for _, note := range list.Notes {
		fmt.Fprintln(a.stderr, textutil.Printable(name+": "+note))
	}
	return list.URLs, nil
}
