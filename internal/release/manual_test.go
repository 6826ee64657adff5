package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/sitewalk-go/sitewalk"
)

// manual returns the text of the README, the changelog and the docs, by path from the root.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"} {
		for _, name := range must(fs.Glob(os.DirFS(root), pattern))(t) {
			text := must(os.ReadFile(filepath.Join(root, name)))(t)
			pages[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return pages
}

var (
	goBlock  = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	anyBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link     = regexp.MustCompile(`\]\(([^):]+)\)`)
)

// Each block becomes a file beside testdata/reader.go, which has what the manual takes to be the reader's own.
func TestTheManualsCodeCompiles(t *testing.T) {
	folder, overlay := t.TempDir(), map[string]string{}
	for name, text := range manual(t) {
		for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			file := fmt.Sprintf("block%d.go", len(overlay))
			place := fmt.Sprintf("//line %s:%d\n", name, 1+strings.Count(text[:at[2]], "\n"))
			source, err := asFile(place + text[at[2]:at[3]])
			if err != nil {
				t.Fatal(err)
			}
			must(0, os.WriteFile(filepath.Join(folder, file), []byte(source), 0o600))(t)
			overlay[must(filepath.Abs("testdata/"+file))(t)] = filepath.Join(folder, file)
		}
	}
	if len(overlay) == 0 {
		t.Fatal("no code was found")
	}
	overlayFile := filepath.Join(folder, "overlay.json")
	must(0, os.WriteFile(overlayFile, must(json.Marshal(struct{ Replace map[string]string }{overlay}))(t), 0o600))(t)
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlayFile, "./testdata").CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// packages are those that a block may name without importing them.
var packages = []string{
	"context", "errors", "fmt", "log/slog", "net/http", "os", "testing", "time",
	"github.com/jackc/pgx/v5/pgxpool", "github.com/riverqueue/river", "github.com/riverqueue/river/riverdriver/riverpgxv5",
	module, module + "/audit", module + "/audit/audittest", module + "/audit/report", module + "/audit/vitals",
	module + "/inventory", module + "/inventory/agent", module + "/inventory/embed", module + "/verify",
	module + "/service", module + "/service/dashboard", module + "/service/worker",
	module + "/storage", module + "/storage/archive", module + "/storage/memory", module + "/storage/postgres",
	module + "/storage/sqlite", module + "/storage/storagetest",
}

// asFile puts a block into a function, unless it has declarations. A block need not use the variables that it makes.
func asFile(block string) (string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package reader\n"+block, parser.SkipObjectResolution)
	made := map[string]bool{}
	if err != nil {
		if file, err = parser.ParseFile(token.NewFileSet(), "", "package reader\nfunc _() {\n"+block+"}", parser.SkipObjectResolution); err != nil {
			return "", err
		}
		for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
			if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
				for _, name := range assignment.Lhs {
					made[name.(*ast.Ident).Name] = true
				}
			}
		}
		delete(made, "_")
		for name := range made {
			block += "_ = " + name + "\n"
		}
		block = "func _() error {\n" + block + "return nil\n}\n"
	}
	imports := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			name, _ := selector.X.(*ast.Ident)
			if i := slices.IndexFunc(packages, func(p string) bool { return name != nil && path.Base(p) == name.Name }); i >= 0 && !made[name.Name] {
				imports[fmt.Sprintf("import %q\n", packages[i])] = true
			}
		}
	}
	return "package reader\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "") + block, nil
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, linked := manual(t), map[string]bool{}
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path.Join(path.Dir(name), cmp.Or(file, path.Base(name)))
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to %s, which is not there", name, match[1])
			}
			linked[target] = linked[target] || name == "README.md"
		}
	}
	for name := range pages {
		if !linked[name] && name != "README.md" {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(anyBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
