package main

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
)

var update = flag.Bool("update", false, "add the names that are new to "+namesFile)

const namesFile = "testdata/names.txt"

// The Go API has a check of its own. These are the names that programs depend on and no compiler sees.
func TestReleasedNamesAreKept(t *testing.T) {
	file, err := filepath.Abs(namesFile)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	names := slices.Concat(commandNames(new(app).rootCommand()), fieldNames(t), toolNames(t), columnNames(t))
	for _, rule := range audit.Rules() {
		names = append(names, "rule "+rule.ID)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range released {
		if !slices.Contains(names, name) {
			t.Errorf("%q was released, and is gone", name)
		}
	}
	added := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(released, name) })
	if *update {
		err = os.WriteFile(file, []byte(strings.Join(slices.Sorted(slices.Values(append(released, added...))), "\n")+"\n"), 0o644)
	} else if len(added) > 0 {
		t.Errorf("these are new; if they are to be kept for ever, run this test with -update:\n%s", strings.Join(added, "\n"))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func commandNames(command *cobra.Command) []string {
	names := []string{command.CommandPath()}
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if names = append(names, command.CommandPath()+" --"+f.Name); f.Shorthand != "" {
			names = append(names, command.CommandPath()+" -"+f.Shorthand)
		}
	})
	for _, child := range command.Commands() {
		names = append(names, commandNames(child)...)
	}
	return names
}

// jsonFolders have the types whose JSON is stored, printed or handed to a program.
var jsonFolders = []string{
	".", "storage", "storage/archive", "audit", "audit/vitals", "verify", "inventory", "inventory/agent", "service", "service/worker",
	"cmd/sitewalk", "internal/business", "internal/store/storeio", "internal/crawl/hostqueue",
}

// fieldNames returns JSON names by their type if that is public, and otherwise by their package, so that the type can be renamed.
func fieldNames(t *testing.T) (names []string) {
	for _, folder := range jsonFolders {
		paths, _ := filepath.Glob("../../" + folder + "/*.go") // The pattern is valid.
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.TypeSpec:
					if node.Name.IsExported() && !strings.HasPrefix(folder, "internal/") {
						names = append(names, taggedFields(file.Name.Name+"."+node.Name.Name, node.Type)...)
						return false
					}
				case *ast.StructType:
					names = append(names, taggedFields(file.Name.Name, node)...)
				}
				return true
			})
		}
	}
	return names
}

func taggedFields(owner string, definition ast.Expr) (names []string) {
	for node := range ast.Preorder(definition) {
		if field, ok := node.(*ast.Field); ok && field.Tag != nil {
			if name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ","); name != "" && name != "-" {
				names = append(names, "json "+owner+" "+name)
			}
		}
	}
	return names
}

func toolNames(t *testing.T) (names []string) {
	for tool, err := range mcpProcess(t, "--db", filepath.Join(t.TempDir(), "none.db")).Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, "tool "+tool.Name)
	}
	return names
}

func columnNames(t *testing.T) (names []string) {
	succeed(t, "crawl "+serve(t, demo.Handler()))
	for _, table := range []string{"pages", "links", "findings"} {
		header, _, _ := strings.Cut(succeed(t, "export "+table+" --format csv"), "\n")
		for column := range strings.SplitSeq(strings.Trim(header, "\ufeff\r"), ",") {
			names = append(names, "export "+table+" "+column)
		}
	}
	return names
}
