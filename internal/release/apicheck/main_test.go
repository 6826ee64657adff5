package main

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

const (
	rule = "type Rule struct { ID string `json:\"id\"` }; func (Rule) Check() {}"
	// moved is the public package of a module whose Rule is in an internal one.
	moved = `import "m/internal/engine"; type Rule = engine.Rule`
)

// checkout writes a module with a public package, an internal one, and another public one that uses the first's Rule.
func checkout(t *testing.T, public, internal string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":               {Data: []byte("module m\ngo 1.26")},
		"m.go":                 {Data: []byte("package m; " + public)},
		"internal/engine/e.go": {Data: []byte("package engine; " + internal)},
		"report/report.go":     {Data: []byte(`package report; import "m"; type Rule = m.Rule; func Write([]m.Rule) {}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyIncompatibleChangesAreReported(t *testing.T) {
	released := checkout(t, rule, "type Unused int")
	for name, test := range map[string]struct {
		public, internal string
		want             []string
	}{
		"an addition":            {public: rule + "; func New() {}"},
		"a move behind an alias": {public: moved, internal: rule},
		"a removed field": {
			public: "type Rule struct{}; func (Rule) Check() {}",
			want:   []string{"Rule.ID: removed"},
		},
		"a method that is lost in a move": {
			public:   moved,
			internal: "type Rule struct { ID string `json:\"id\"` }",
			want:     []string{"Rule.Check: removed"},
		},
		"a JSON name that is lost in a move": {
			public:   moved,
			internal: "type Rule struct { ID string }; func (Rule) Check() {}",
			want:     []string{"m.Rule.ID: JSON name changed from id to ID", "report.Rule.ID: JSON name changed from id to ID"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := incompatibleChanges(released, checkout(t, test.public, test.internal))
			if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestCodeThatDoesNotCompileIsAnError(t *testing.T) {
	if _, err := incompatibleChanges(checkout(t, rule, ""), checkout(t, "", "")); err == nil {
		t.Error("there was no error")
	}
}
