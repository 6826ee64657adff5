package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) factsCommand() *cobra.Command {
	var names []string
	var limit sheetLimit
	command := &cobra.Command{
		Use:     "facts",
		Short:   "State a site's sections, hubs, page types, languages and contact details",
		Example: "  sitewalk facts\n  sitewalk facts --kind phone,email --json",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringSliceVar(&names, "kind", nil, kindsHelp("facts", inventory.FactKinds()))
	limit.add(command, "facts of each kind", 15)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.FactSheet, error) {
		var kinds []inventory.FactKind
		for _, name := range names {
			kinds = append(kinds, inventory.FactKind(name))
		}
		facts, err := inv.Facts(ctx, crawl, inventory.FactOptions{Kinds: kinds})
		if err != nil {
			return nil, err
		}
		out.line("Crawl %d of %s: %s", facts.Crawl, facts.Site, textutil.Plural(facts.Pages, "page"))
		listed := []inventory.Fact{}
		for _, kind := range inventory.FactKinds() {
			all := slices.DeleteFunc(slices.Clone(facts.Facts), func(fact inventory.Fact) bool { return fact.Kind != kind })
			shown := all[:limit.of(a, len(all))]
			if listed = append(listed, shown...); len(all) > 0 {
				out.facts(kind, shown)
				out.rest(len(shown), len(all))
			}
			if omitted := facts.Omitted[kind]; omitted > 0 && len(shown) == len(all) {
				out.line("  and %s more that were not kept", textutil.Number(omitted))
			}
		}
		if facts.Facts = listed; len(listed) == 0 {
			out.line("No such facts were found.")
		}
		out.doubt("There may be more", facts.Unknown)
		return facts, nil
	})
}

func (s *sheet) facts(kind inventory.FactKind, facts []inventory.Fact) {
	s.row()
	s.row(map[inventory.FactKind]string{
		inventory.FactSection: "Sections", inventory.FactHub: "Hubs, and the pages that they lead to", inventory.FactPageType: "Page types",
		inventory.FactSchemaType: "Schema types", inventory.FactLanguage: "Languages", inventory.FactPhone: "Phone numbers",
		inventory.FactEmail: "E-mail addresses", inventory.FactAddress: "Addresses", inventory.FactHours: "Opening hours",
	}[kind])
	for _, fact := range facts {
		value, note := s.short(fact.Value), shortCell(fact.Label)
		if kind != inventory.FactSection && kind != inventory.FactHub {
			note = strings.TrimSpace(note + " on " + s.short(fact.Sources[0]))
			if fact.Pages > 1 {
				note += " and others"
			}
		}
		s.row("  "+value, textutil.Plural(fact.Pages, "page"), note)
	}
}
