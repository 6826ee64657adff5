package demosite

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

func TestExamplesCanBeCopiedIntoAnotherModule(t *testing.T) {
	for _, pattern := range []string{"../*/*.go", "../../example_test.go", "../../storage/*/example_test.go"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s matches %d files; error %v", pattern, len(paths), err)
		}
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, imported := range file.Imports {
				if file.Name.Name != "demosite" && strings.Contains(imported.Path.Value, "/internal/") {
					t.Errorf("%s imports %s, which another module cannot", path, imported.Path.Value)
				}
			}
		}
	}
}
