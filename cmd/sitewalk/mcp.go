package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage"
)

type mcpFlags struct {
	db, address string
	sites       []string
	model       embedderFlags
}

func (a *app) mcpCommand() *cobra.Command {
	var flags mcpFlags
	command := newCommand("mcp", "Let an AI agent ask questions of the stored crawls, as an MCP server",
		"mcp --db /srv/sitewalk.db --site example.com", "mcp --http localhost:8750")
	command.Long = "Serve the stored crawls to an AI agent by the Model Context Protocol, on stdin and stdout\nuntil stdin closes. " +
		"The database need not exist yet, and each new crawl is seen when it ends."
	command.RunE = func(command *cobra.Command, _ []string) error { return a.serveMCP(command.Context(), flags) }
	command.Flags().SortFlags = false
	addDatabase(command, &flags.db)
	command.Flags().StringArrayVar(&flags.sites, "site", nil,
		"reveal only the site with this `key` or URL; may be repeated (default: every site)")
	command.Flags().Var(filledFlag{&flags.address}, "http", "serve HTTP at this loopback `address`, in place of stdin and stdout")
	flags.model.add(command)
	return command
}

func (a *app) serveMCP(ctx context.Context, flags mcpFlags) error {
	address, err := flags.check()
	if err != nil {
		return err
	}
	embedder, err := flags.model.embedder()
	if err != nil {
		return err
	}
	store, err := database.Await(ctx, flags.db)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, store)
	logger := slog.New(slog.NewTextHandler(a.stderr, nil))
	tools := agent.New(store, agent.Config{
		Inventory: inventory.New(store, inventory.Config{Embedder: embedder, Logger: logger}),
		Scope:     typedScope(store, flags.sites),
		HowToCrawl: fmt.Sprintf(
			"To start a crawl, run `sitewalk crawl URL --db %s` in a shell, or ask the user to. It is seen here when it ends.",
			shellWord(database.Name(store.Name))),
		Logger: logger,
	})
	if address.IsValid() {
		err = a.serveMCPOverHTTP(ctx, address, tools.Handler())
	} else {
		err = tools.Serve(ctx, a.stdin, a.stdout)
	}
	if ctx.Err() != nil {
		return nil // That is how a server is stopped.
	}
	return err
}

// check returns the address of --http, if there is one.
func (f mcpFlags) check() (address netip.AddrPort, err error) {
	switch {
	case f.db == database.InMemory || f.db == "":
		return address, usagef("mcp reads a database that is kept, so --db must name a file or a postgres:// URL")
	case slices.ContainsFunc(f.sites, func(site string) bool { return strings.TrimSpace(site) == "" }):
		return address, usagef("--site is empty; leave it out to reveal every site")
	case f.address == "":
		return address, nil
	}
	if port, ok := strings.CutPrefix(f.address, "localhost:"); ok {
		f.address = "127.0.0.1:" + port
	}
	if address, err = netip.ParseAddrPort(f.address); err != nil || !address.Addr().IsLoopback() {
		return address, usagef("--http takes a loopback address and a port, such as localhost:8750, because the server has no login")
	}
	return address, nil
}

func (a *app) serveMCPOverHTTP(ctx context.Context, address netip.AddrPort, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve then reports that it was closed.
	fmt.Fprintf(a.stderr, "Serving MCP at http://%s/ until interrupted.\n", listener.Addr())
	return server.Serve(listener)
}

// typedScope is the sites that --site names, or nil for all. As in other commands, a site whose key is what
// was typed comes before the one that has it as its host.
func typedScope(store storage.Storage, sites []string) agent.Scope {
	if sites == nil {
		return nil
	}
	return func(ctx context.Context) ([]string, error) {
		keys := slices.Clone(sites)
		for i, typed := range sites {
			found, err := store.Sites(ctx, storage.Range{From: typed, Limit: 1})
			if err != nil {
				return nil, err
			}
			// A key such as acme/shop must not open the site acme, even before its first crawl.
			isAddress := strings.Contains(typed, "://") || !strings.ContainsAny(strings.TrimSuffix(typed, "/"), `/\@?#`)
			if key, err := sitewalk.SiteKey(typed); err == nil && isAddress && !slices.Contains(found, typed) {
				keys[i] = key
			}
		}
		return keys, nil
	}
}

// shellWord quotes a path or URL if a shell would take it for more than one.
func shellWord(path string) string {
	if !strings.ContainsAny(path, " \t\n'\"`$&|;<>()*?[]{}#!") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
