package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
)

var update = flag.Bool("update", false, "add the names that are new to "+namesFile)

// namesFile has a line for each group of released names: "group: name name ...".
const namesFile = "testdata/names.txt"

// nameGroups holds names by what they belong to, such as a command's flags by the command.
type nameGroups map[string][]string

func (g nameGroups) add(group string, names ...string) { g[group] = append(g[group], names...) }

// These are the names that scripts and agents depend on. Those of Go types and their JSON are held by .ci/api.
func TestReleasedNamesAreKept(t *testing.T) {
	file, err := filepath.Abs(namesFile)
	if err != nil {
		t.Fatal(err)
	}
	released, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	groups := presentNames(t)
	for line := range strings.Lines(string(released)) {
		group, names, _ := strings.Cut(line, ":")
		if _, ok := groups[group]; !ok {
			t.Errorf("%q was released, and is gone", group)
			continue
		}
		for name := range strings.FieldsSeq(names) {
			if !slices.Contains(groups[group], name) {
				t.Errorf("%s: %q was released, and is gone", group, name)
			}
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(file, groups.format(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (g nameGroups) format() (text []byte) {
	for _, group := range slices.Sorted(maps.Keys(g)) {
		names := slices.Compact(slices.Sorted(slices.Values(g[group])))
		text = fmt.Appendln(text, strings.Join(slices.Insert(names, 0, group+":"), " "))
	}
	return text
}

func presentNames(t *testing.T) nameGroups {
	groups := nameGroups{"json": printedJSONNames(t)}
	groups.addCommand(new(app).rootCommand())
	for _, rule := range audit.Rules() {
		category, _, _ := strings.Cut(rule.ID, ".")
		groups.add(category+" rules", rule.ID)
	}
	for tool, err := range mcpProcess(t, "--db", filepath.Join(t.TempDir(), "none.db")).Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		groups.add("tools", tool.Name)
	}
	succeed(t, "crawl "+serve(t, demo.Handler()))
	for _, table := range []string{"pages", "links", "findings", "content --since 1", "passages --since 1"} {
		header, _, _ := strings.Cut(succeed(t, "export "+table+" --format csv"), "\n")
		table, _, _ = strings.Cut(table, " ")
		groups.add("columns of "+table, strings.Split(strings.Trim(header, "\ufeff\r"), ",")...)
	}
	return groups
}

func (g nameGroups) addCommand(command *cobra.Command) {
	path := command.CommandPath()
	g.add(path)
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		g.add(path, "--"+f.Name)
		if f.Shorthand != "" {
			g.add(path, "-"+f.Shorthand)
		}
	})
	for _, child := range command.Commands() {
		g.addCommand(child)
	}
}

// printedJSONNames returns the JSON names of the command's own types, most of which are local to a function.
func printedJSONNames(t *testing.T) (names []string) {
	tag := regexp.MustCompile("`json:\"(\\w+)")
	paths, _ := filepath.Glob("*.go") // The pattern is valid.
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range tag.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
