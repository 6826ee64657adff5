package release

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCrawlingAndAuditingNeedNoSelectorEngine(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./audit", "./storage/...")
	list.Dir = root
	out, err := list.Output()
	must(t, err)
	for name := range strings.FieldsSeq(string(out)) {
		if strings.Contains(name, "cascadia") || strings.Contains(name, "antchfx") {
			t.Errorf("the root package, the audit or a store imports %s", name)
		}
	}
}
