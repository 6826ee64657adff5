package main

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/service/dashboard"
	"github.com/sitewalk-go/sitewalk/service/worker"
)

const (
	tokenVariable  = "SITEWALK_TOKEN"
	minTokenLength = 16
	// shutdownGrace is how long requests that have begun may take once the server is told to stop.
	shutdownGrace = 10 * time.Second
)

type serveFlags struct {
	serviceFlags
	listen  string
	hosts   []string
	noCrawl bool
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	command := newCommand("serve", "Serve the dashboard, and crawl its sites as they come due", "serve")
	command.Example += "\n  " + tokenVariable + "=... sitewalk serve --listen :8080 --allow-host seo.example.com"
	command.Long = "Serve the dashboard, and crawl its sites as they come due. To listen beyond this machine it needs\n" +
		"a token in $" + tokenVariable + ", which a browser gives as the password, with any user name.\n" +
		cloudflareHelp
	command.RunE = func(command *cobra.Command, _ []string) error { return a.serve(command.Context(), &f) }
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "listen on this `address`")
	flags.StringSliceVar(&f.hosts, "allow-host", nil,
		"answer to this host `name` too, beside localhost and IP addresses; may be repeated")
	flags.BoolVar(&f.noCrawl, "no-crawl", false, "leave the crawling to workers")
	f.add(command)
	return command
}

// access checks the flags, and returns where to listen and whom to let in.
func (f *serveFlags) access(token string) (*net.TCPAddr, *access, error) {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil || f.listen == "" {
		return nil, nil, usagef("--listen takes an address with a port, such as 127.0.0.1:8080, not %q", f.listen)
	}
	if token == "" && !address.IP.IsLoopback() {
		return nil, nil, usagef("listening on %s lets other machines in, so it needs a token: set $%s to a long random text",
			f.listen, tokenVariable)
	}
	if token != "" && len(token) < minTokenLength {
		return nil, nil, usagef("$%s is too easy to guess: it needs at least %d characters", tokenVariable, minTokenLength)
	}
	g := &access{token: token}
	if name := hostName(f.listen); name != "" && !isDirect(name) {
		g.hosts = append(g.hosts, name)
	}
	for _, host := range f.hosts {
		if hostName(host) == "" || strings.ContainsAny(host, "/*@ ") {
			return nil, nil, usagef("--allow-host takes a host name, such as seo.example.com, not %q", host)
		}
		g.hosts = append(g.hosts, hostName(host))
	}
	return address, g, nil
}

type serving struct {
	URL string `json:"url"`
}

func (a *app) serve(ctx context.Context, f *serveFlags) error {
	address, access, err := f.access(strings.TrimSpace(os.Getenv(tokenVariable)))
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; --listen chooses another address", err)
	}
	defer listener.Close()
	svc, err := a.openService(ctx, &f.serviceFlags)
	if err != nil {
		return err
	}
	pages := dashboard.New(svc.Service, dashboard.Config{Logger: svc.logger})
	routes := http.NewServeMux()
	routes.Handle("/{$}", pages)
	routes.Handle("/{page}", pages)
	server := &http.Server{
		Handler: access.guard(routes), ErrorLog: slog.NewLogLogger(svc.logger.Handler(), slog.LevelError),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	url := localURL(listener.Addr().(*net.TCPAddr))
	if err := a.print(serving{url}, "The dashboard is at "+url+"\n"); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveUntilDone(ctx, server, listener) })
	if !f.noCrawl {
		group.Go(func() error { return svc.Run(ctx) })
	}
	return group.Wait()
}

// localURL returns where a browser on this machine finds a listener.
func localURL(address *net.TCPAddr) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/"
}

func serveUntilDone(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer stop()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// queueConns is how many connections a worker has for the queue, beside one for each site that it works on.
const queueConns = 4

func (a *app) workerCommand() *cobra.Command {
	f := serviceFlags{audit: auditFlags{cachedCrawls: 1}} // A worker answers no searches.
	command := newCommand("worker", "Crawl sites as they come due, sharing them with other workers on PostgreSQL",
		"site add example.com --cadence 7 --db postgres://localhost/sitewalk", "worker --db postgres://localhost/sitewalk")
	command.Long = "Crawl sites as they come due, sharing them with any other workers on the same PostgreSQL database.\n" +
		"Give them all the same flags, but for --concurrency and those for logs and metrics.\n" +
		"Ctrl-C or SIGTERM saves the crawls that are running, for any worker to resume.\n" +
		cloudflareHelp
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !database.IsPostgres(f.db) {
			return usagef("worker needs --db postgres://...; with a SQLite file, \"sitewalk serve\" crawls in its own process")
		}
		f.minConns = f.concurrency + queueConns
		svc, err := a.openService(command.Context(), &f)
		if err != nil {
			return err
		}
		return worker.Run(command.Context(), svc.db.Pool, svc.Service, worker.Config{Concurrency: f.concurrency, Logger: svc.logger})
	}
	f.add(command)
	db := command.Flag("db")
	db.Usage, db.DefValue = "the PostgreSQL database's `URL`", ""
	return command
}

// access replaces the login that an embedding service would put in front of the dashboard.
type access struct {
	// token is asked of every request, unless it is empty.
	token string
	// hosts are the names that the server may be reached by.
	hosts []string
}

func (g *access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := hostName(r.Host); {
		// Any website can point a name of its own at this address, and would then be of one origin with the dashboard.
		case !isDirect(name) && !slices.Contains(g.hosts, name):
			http.Error(w, "This server does not answer to that name. Start it with --allow-host to add one.", http.StatusMisdirectedRequest)
		case !g.allowsOrigin(r):
			http.Error(w, "The request came from another website.", http.StatusForbidden)
		case !g.hasToken(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="sitewalk", charset="UTF-8"`)
			http.Error(w, "Log in with the server's token as the password, and any user name.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hostName returns a host without its port, in one spelling.
func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// isDirect reports whether a browser reaches a host without asking anybody's DNS.
func isDirect(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost"
}

func (g *access) allowsOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	// A proxy may have put its own Host in place of the browser's.
	origin, err := url.Parse(header)
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || slices.Contains(g.hosts, hostName(origin.Host)))
}

// hasToken takes it as a password or a bearer token. A cookie would be sent to every other port of the host too.
func (g *access) hasToken(r *http.Request) bool {
	_, given, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = bearer
	}
	// Hashes are of one length, so the comparison does not tell the token's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.token))
	return g.token == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
