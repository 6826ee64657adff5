package audit_test

import (
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestRenewKeepsTheLastAuditsOptionsAndCustomRules(t *testing.T) {
	ctx, store := t.Context(), memory.New()
	crawl := demotest.Crawl(ctx, store)
	first, err := audit.LoadOrRun(ctx, store, crawl)
	if err != nil || len(first.Select("link.broken")) == 0 || first.CustomRules() != nil {
		t.Fatalf("a crawl without an audit got %v, %v", first, err)
	}
	custom := audit.Rule{ID: "shop.closed", Severity: audit.Error, Title: "Closed", Check: func(*audit.Pass) {}}
	for _, rules := range [][]audit.Rule{nil, {custom}} {
		auditor, err := audit.New(store, audit.Options{Disable: []string{"link.broken"}}, rules...)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := auditor.Audit(ctx, crawl); err != nil {
			t.Fatal(err)
		}
		if err := audit.Renew(ctx, store, crawl); err != nil {
			t.Fatal(err)
		}
		result, err := audit.LoadOrRun(ctx, store, crawl)
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Select("link.broken")) > 0 || slices.Contains(result.CustomRules(), custom.ID) != (rules != nil) {
			t.Errorf("with %d custom rules, it became an audit with %+v and %v", len(rules), result.Options, result.CustomRules())
		}
	}
}
