package main

import (
	"fmt"
	"io"
	"os"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// readFile reads a file, or standard input for "-".
func (a *app) readFile(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(a.stdin)
	}
	return os.ReadFile(name)
}

func (a *app) readURLList(name string) ([]string, error) {
	file, err := a.readFile(name)
	if err != nil {
		return nil, err
	}
	list, err := urls.ParseList(file)
	if err != nil {
		return nil, usageError{fmt.Errorf("%s: %w", name, err)}
	}
	return list, nil
}
