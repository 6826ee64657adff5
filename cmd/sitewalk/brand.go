package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/render/logo"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	clientHelp = "the `name` of the client that the report is for"
	logoHelp   = "the client's logo: a PNG, JPEG, WebP, GIF or SVG `file`"
)

// addBrand adds the flags that fill in a brand, with a remark on each. They are checked as they are read, before any work is done.
func addBrand(command *cobra.Command, brand *report.Brand, remark string) {
	command.Flags().Func("client", clientHelp+remark, func(name string) error {
		brand.Client = name
		if (report.Brand{Client: name}).Check() != nil {
			return fmt.Errorf("it must be one line of up to %d characters", report.MaxClientLength)
		}
		return nil
	})
	command.Flags().Func("logo", logoHelp+remark, func(name string) (err error) {
		brand.Logo, err = readLogo(name)
		return err
	})
}

// readLogo takes "" for none.
func readLogo(name string) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, report.MaxLogoBytes+1))
	return content, cmp.Or(err, logo.Check(content))
}

func (a *app) brandCommand() *cobra.Command {
	command := newCommand("brand set|show|remove", "Keep a client's name and logo for a site's reports",
		"brand set --client 'Millrace Cycles' --logo logo.svg", "brand show")
	show := a.onSite(newCommand("show", "Show the name and logo that a site's reports have"), a.showBrand)
	remove := a.onSite(newCommand("remove", "Remove the name and the logo"), func(ctx context.Context, on subject) error {
		return a.saveBrand(ctx, on, report.Brand{})
	})
	return withSubcommands(command, a.brandSetCommand(), show, remove)
}

func (a *app) brandSetCommand() *cobra.Command {
	command := newCommand("set", "Set the name, the logo or both", "brand set --client 'Millrace Cycles' --logo logo.svg")
	var given report.Brand
	addBrand(command, &given, "; '' removes it")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !command.Flags().Changed("client") && !command.Flags().Changed("logo") {
			return usagef("set needs --client or --logo")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		brand, err := report.LoadBrand(ctx, on.store, on.site)
		if err != nil {
			return err
		}
		if command.Flags().Changed("client") {
			brand.Client = given.Client
		}
		if command.Flags().Changed("logo") {
			brand.Logo = given.Logo
		}
		return a.saveBrand(ctx, on, brand)
	})
}

func (a *app) saveBrand(ctx context.Context, on subject, brand report.Brand) error {
	if err := report.SaveBrand(ctx, on.store, on.site, brand); err != nil {
		return err
	}
	return a.showBrand(ctx, on)
}

func (a *app) showBrand(ctx context.Context, on subject) error {
	brand, err := report.LoadBrand(ctx, on.store, on.site)
	if err != nil {
		return err
	}
	client := "name no client"
	picture := "no logo"
	if brand.Client != "" {
		client = `are for "` + brand.Client + `"`
	}
	if len(brand.Logo) > 0 {
		picture = "a logo of " + textutil.Plural(len(brand.Logo), "byte")
	}
	return a.print(brand, textutil.Printable(fmt.Sprintf("The reports of %s %s, and have %s.", on.site, client, picture))+"\n")
}
