package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rules [ID|GROUP]",
		Short:   "List the audit's rules, or explain some",
		Example: "  sitewalk rules\n  sitewalk rules title.long\n  sitewalk rules hreflang",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			rules := audit.Rules()
			if len(args) == 0 {
				return a.print(rules, ruleTable(rules))
			}
			name := strings.TrimSuffix(args[0], ".*")
			rules = slices.DeleteFunc(rules, func(rule audit.Rule) bool { return rule.ID != name && !strings.HasPrefix(rule.ID, name+".") })
			if len(rules) == 0 {
				return usagef("there is no rule or group %q; \"sitewalk rules\" lists them", args[0])
			}
			return a.print(rules, explainRules(rules))
		},
	}
}

func ruleTable(rules []audit.Rule) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, rule := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Title)
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return out.String()
}

func explainRules(rules []audit.Rule) string {
	var texts []string
	for _, rule := range rules {
		text := fmt.Sprintf("%s (%s): %s\n  When        %s\n  Why         %s\n  Fix         %s\n", rule.ID, rule.Severity, rule.Title, rule.When, rule.Why, rule.Fix)
		if rule.Thresholds != nil {
			text += "  Thresholds  " + strings.Join(rule.Thresholds, ", ") + "\n"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}
