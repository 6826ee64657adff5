package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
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

// Each block becomes a file beside testdata/reader.go, which declares the names that snippets take for granted.
// A block that is a whole program gets a package of its own.
func TestTheManualsCodeCompiles(t *testing.T) {
	folder := t.TempDir()
	overlay := map[string]string{}
	targets := []string{"./testdata"}
	for name, text := range manual(t) {
		for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			id := fmt.Sprintf("block%d", len(overlay))
			block := text[at[2]:at[3]]
			source := fmt.Sprintf("//line %s:%d\n%s", name, 1+strings.Count(text[:at[2]], "\n"), block)
			file := "testdata/" + id + ".go"
			if strings.HasPrefix(block, "package main\n") {
				file = "testdata/" + id + "/main.go"
				targets = append(targets, "./testdata/"+id)
			} else {
				source = must(asFile(source))(t)
			}
			must(0, os.WriteFile(filepath.Join(folder, id), []byte(source), 0o600))(t)
			overlay[must(filepath.Abs(file))(t)] = filepath.Join(folder, id)
		}
	}
	if len(overlay) == 0 {
		t.Fatal("no code was found")
	}
	overlayFile := filepath.Join(folder, "overlay.json")
	must(0, os.WriteFile(overlayFile, must(json.Marshal(struct{ Replace map[string]string }{overlay}))(t), 0o600))(t)
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-overlay", overlayFile}, targets...)...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// packages are those that a block may name without importing them.
var packages = []string{
	"bytes", "context", "errors", "fmt", "log/slog", "net/http", "net/http/cookiejar", "net/url", "os", "os/exec",
	"slices", "strings", "testing", "time",
	"github.com/jackc/pgx/v5/pgxpool", "github.com/riverqueue/river", "github.com/riverqueue/river/riverdriver/riverpgxv5",
	module, module + "/audit", module + "/audit/audittest", module + "/audit/report", module + "/audit/vitals",
	module + "/inventory", module + "/inventory/agent", module + "/inventory/embed", module + "/verify", module + "/segment",
	module + "/inventory/extract", module + "/preview", module + "/diagnosis",
	module + "/service", module + "/service/alert", module + "/service/dashboard", module + "/service/worker",
	module + "/storage", module + "/storage/archive", module + "/storage/memory", module + "/storage/postgres",
	module + "/storage/sqlite", module + "/storage/storagetest",
}

// asFile returns a block as a Go file, with imports. Statements are put in a function, and may leave variables unused.
func asFile(block string) (string, error) {
	declared := map[string]bool{}
	file, err := parseBlock(block)
	if err != nil {
		file, err = parseBlock("func _() {\n" + block + "}")
		if err != nil {
			return "", err
		}
		for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
			if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
				for _, name := range assignment.Lhs {
					declared[name.(*ast.Ident).Name] = true
				}
			}
		}
		delete(declared, "_")
		for name := range declared {
			block += "_ = " + name + "\n"
		}
		block = "func _() error {\n" + block + "return nil\n}\n"
	}
	qualifiers := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && !declared[name.Name] {
				qualifiers[name.Name] = true
			}
		}
	}
	header := "package reader\n"
	for _, pkg := range packages {
		if qualifiers[path.Base(pkg)] {
			header += fmt.Sprintf("import %q\n", pkg)
		}
	}
	return header + block, nil
}

func parseBlock(block string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), "", "package reader\n"+block, parser.SkipObjectResolution)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	inReadme := map[string]bool{"README.md": true}
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path.Join(path.Dir(name), cmp.Or(file, path.Base(name)))
			_, err := os.Stat(filepath.Join(root, target))
			if err != nil || anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to %s, which is not there", name, match[1])
			}
			if name == "README.md" {
				inReadme[target] = true
			}
		}
	}
	for name := range pages {
		if !inReadme[name] {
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
