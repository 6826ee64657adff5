package release

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the module's folders from the bottom up. A package belongs to the longest that it lies in, and may import
// its own and those before it.
var layers = []string{
	"storage",
	"internal/octet",
	"internal/textutil",
	"internal/urls",
	"internal/pool",
	"internal/numbering",
	"internal/layout",
	"internal/store",
	"internal/fetch",
	"internal/classify",
	"internal/parse",
	"internal/content",
	"internal/business",
	"internal/search",
	"internal/model",
	"storage/archive",
	"storage/internal",
	"storage/memory",
	"storage/sqlite",
	"storage/postgres",
	"storage/storagetest",
	"internal/crawl",
	".",
	"internal/lookup",
	"diagnosis",
	"segment",
	"preview",
	"audit",
	"verify",
	"internal/render",
	"audit/audittest",
	"internal/release",
	"inventory",
	"internal/render/export",
	"audit/report",
	"service",
	"internal/demo",
	"cmd",
	"examples",
	"internal/testutil",
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(path string) int {
	for {
		if i := slices.Index(layers, path); i >= 0 {
			return i
		}
		slash := strings.LastIndexByte(path, '/')
		if slash < 0 {
			return -1
		}
		path = path[:slash]
	}
}

func TestImportsPointOneWay(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	list.Stderr = os.Stderr
	out, err := list.Output()
	must(t, err)
	relative := strings.NewReplacer(module+"/", "", module, ".").Replace
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		importer := relative(paths[0])
		if layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
			continue
		}
		for _, path := range paths[1:] {
			if strings.HasPrefix(path, module) && layerOf(relative(path)) > layerOf(importer) {
				t.Errorf("%s imports %s, which lies above it", importer, relative(path))
			}
		}
	}
}
