package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
)

const fieldSyntax = "A field is NAME=EXPRESSION for the first match, or NAME[]=EXPRESSION for a list of all. A CSS\n" +
	"selector gives the element's text, or may end in ::attr(href), @href, ::text, ::html or\n" +
	"::outer-html. A regular expression gives its first group, if it has one."

// addFields adds a flag for each kind of field. All append to one list, which so has the order of the command line.
func addFields(command *cobra.Command, fields *[]extract.Field) {
	add := func(kind extract.Kind, usage, example string) {
		command.Flags().Func(string(kind), "a field, as "+usage+"; may be repeated", func(text string) error {
			name, expr, ok := strings.Cut(text, "=")
			name, all := strings.CutSuffix(strings.TrimSpace(name), "[]")
			if !ok || strings.ContainsAny(name, "[(<") { // The sign is then the expression's own.
				return errors.New("it needs a name first, as in " + example)
			}
			*fields = append(*fields, extract.Field{Name: name, Kind: kind, Expr: expr, All: all})
			return nil
		})
	}
	add(extract.CSS, "`NAME=SELECTOR`", "price=.price")
	add(extract.XPath, "`NAME=EXPR`", "heading=//h1")
	add(extract.Regex, "`NAME=RE`, sought in the source", "tag=GTM-[A-Z0-9]+")
	add(extract.JSONLD, "`NAME=PATH`, such as price=Product.offers.price", "price=Product.offers.price")
}

func (a *app) fieldCommand() *cobra.Command {
	command := newCommand("field add|list|remove", "Keep fields for a site, for extract to take and changes to follow",
		"field add --css price=.price", "extract --history", "changes --kind field")
	command.Aliases = []string{"fields"}
	return withSubcommands(command, a.fieldAddCommand(), a.fieldListCommand(), a.fieldRemoveCommand())
}

func (a *app) fieldAddCommand() *cobra.Command {
	var fields []extract.Field
	command := newCommand("add", "Keep fields, each in place of any that has its name",
		"field add --css price=.price --jsonld stock=Product.offers.availability")
	command.Long = command.Short + ". They apply to old crawls too.\n\n" + fieldSyntax
	addFields(command, &fields)
	command.PreRunE = func(*cobra.Command, []string) error {
		if fields == nil {
			return usagef("add needs a field, such as --css price=.price")
		}
		return extract.Check(fields...)
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		if err := extract.Keep(ctx, on.store, on.site, fields...); err != nil {
			return err
		}
		return a.listFields(ctx, on)
	})
}

func (a *app) fieldListCommand() *cobra.Command {
	return a.onSite(newCommand("list", "List a site's fields"), a.listFields)
}

func (a *app) listFields(ctx context.Context, on subject) error {
	fields, err := extract.Kept(ctx, on.store, on.site)
	if err != nil {
		return err
	}
	if len(fields) == 0 {
		return a.print(fields, "The site keeps no fields; \"sitewalk field add --css price=.price\" keeps one.\n")
	}
	out := view.NewSheet("")
	out.Row("FIELD", "KIND", "EXPRESSION")
	for _, field := range fields {
		if field.All {
			field.Name += "[]"
		}
		out.Row(field.Name, string(field.Kind), field.Expr)
	}
	return a.print(fields, out.String())
}

func (a *app) fieldRemoveCommand() *cobra.Command {
	command := newCommand("remove NAME", "Stop keeping a field")
	command.Args = oneArgument("a field's name")
	return a.onSite(command, func(ctx context.Context, on subject) error {
		name := strings.TrimSuffix(on.arg, "[]")
		if err := extract.Remove(ctx, on.store, on.site, name); err != nil {
			return hint(err, "field list")
		}
		removed := struct {
			Removed string `json:"removed"`
		}{name}
		return a.print(removed, fmt.Sprintf("Removed the field %q.\n", name))
	})
}
