package audit_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/audit"
)

var updateReference = flag.Bool("update", false, "write docs/reference/rules.md")

func ruleReference() string {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from the rules' values by: go test ./audit -run Reference -update -->\n\n" +
		"`sitewalk rules ID` prints the same. [The audit](audit.md) says how to switch rules off and change their\n" +
		"thresholds. A recheck can judge the rules marked *local*; the others take a complete crawl.\n")
	escape, group := strings.NewReplacer("<", `\<`, "|", `\|`).Replace, ""
	for _, rule := range audit.Rules() {
		if name, _, _ := strings.Cut(rule.ID, "."); name != group {
			group = name
			fmt.Fprintf(&page, "\n## %s\n\n| Rule | Fires when | Why it matters | Fix |\n|---|---|---|---|\n", group)
		}
		traits := string(rule.Severity)
		if rule.Local {
			traits += ", *local*"
		}
		when := escape(rule.When)
		if rule.Thresholds != nil {
			when += " (`" + strings.Join(rule.Thresholds, "`, `") + "`)"
		}
		fmt.Fprintf(&page, "| `%s` (%s) | %s | %s | %s |\n", rule.ID, traits, when, escape(rule.Why), escape(rule.Fix))
	}
	return page.String()
}

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	const file = "../docs/reference/rules.md"
	if *updateReference {
		if err := os.WriteFile(file, []byte(ruleReference()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	written, err := os.ReadFile(file)
	if diff := cmp.Diff(ruleReference(), strings.ReplaceAll(string(written), "\r\n", "\n")); err != nil || diff != "" {
		t.Errorf("run go test ./audit -run Reference -update; %v (-want +got):\n%s", err, diff)
	}
}

func TestEveryRuleExplainsItselfAndEveryThresholdHasARule(t *testing.T) {
	var thresholds audit.Thresholds
	for _, rule := range audit.Rules() {
		if rule.When == "" || rule.Why == "" || rule.Fix == "" || strings.Contains(rule.When, "{") {
			t.Errorf("%s says: %q, %q, %q", rule.ID, rule.When, rule.Why, rule.Fix)
		}
		for _, name := range rule.Thresholds {
			if err := thresholds.Set(name, "7"); err != nil {
				t.Error(err)
			}
		}
	}
	if set := fmt.Sprintf("%+v", thresholds); strings.Contains(set, ":0") {
		t.Errorf("no rule names the thresholds that are 0 in %s", set)
	}
}
