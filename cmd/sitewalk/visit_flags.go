package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

const (
	cloudflareTokenVariable = "SITEWALK_CLOUDFLARE_TOKEN"
	cloudflareURLVariable   = "SITEWALK_CLOUDFLARE_URL"
)

// visitFlags are shared by the commands that make requests, or keep what allows them. Each adds those it needs.
type visitFlags struct {
	db, site   string
	options    sitewalk.Options
	secrets    secretFlags
	resolver   string
	cloudflare bool
}

func (f *visitFlags) addDatabase(command *cobra.Command) {
	command.Flags().StringVar(&f.db, "db", defaultDatabase, databaseHelp)
}

func (f *visitFlags) addSite(command *cobra.Command) {
	f.addDatabase(command)
	command.Flags().StringVar(&f.site, "site", "", "the `key` that the proof is for (default: the host without www.)")
}

func (f *visitFlags) addIdentity(command *cobra.Command) {
	agent := &f.options.UserAgent
	command.Flags().StringVar(&agent.Name, "agent", "", "the crawler's `name`, which robots.txt can address (default SitewalkBot)")
	command.Flags().StringVar(&agent.URL, "agent-url", "", "a `URL` for the User-Agent, where site owners can learn who you are")
}

func (f *visitFlags) addResolver(command *cobra.Command) {
	command.Flags().StringVar(&f.resolver, "resolver", "", "ask the DNS server at this IP `address`, with or without a port")
}

func (f *visitFlags) addNetwork(command *cobra.Command) {
	command.Flags().BoolVar(&f.options.AllowPrivate, "allow-private", false, "allow private addresses even if the start host is not one")
	f.addResolver(command)
}

// addCloudflare makes the token the site's own, which can end its proofs. Otherwise it is a shared one.
func (f *visitFlags) addCloudflare(command *cobra.Command) {
	command.Flags().BoolVar(&f.cloudflare, "cloudflare", false, "check the site's ownership with the API token in "+cloudflareTokenVariable)
}

// siteOf returns the site key for a URL or a domain.
func (f *visitFlags) siteOf(url string) (string, error) {
	site, err := sitewalk.SiteKey(url)
	return cmp.Or(f.site, site), err
}

// config checks the flags. Its Options and Wiring serve any crawl.
func (f *visitFlags) config() (config verify.Config, err error) {
	if _, err := f.options.Resolve(); err != nil {
		return config, err
	}
	config.Options, config.CloudflareURL = f.options, os.Getenv(cloudflareURLVariable)
	if config.Wiring, err = f.secrets.wiring(); err != nil {
		return config, err
	}
	config.SharedCloudflareToken = cloudflareToken()
	if f.cloudflare {
		token := cloudflareToken()
		if token == "" {
			return config, usagef("--cloudflare needs an API token in %s", cloudflareTokenVariable)
		}
		config.CloudflareToken = func(_ context.Context, site string) (string, error) {
			if f.site != "" && site != f.site {
				return "", nil
			}
			return token, nil
		}
	}
	if f.resolver != "" {
		config.Wiring.Resolver, err = resolverAt(f.resolver)
	}
	return config, err
}

func cloudflareToken() string { return strings.TrimSpace(os.Getenv(cloudflareTokenVariable)) }

func resolverAt(address string) (*net.Resolver, error) {
	if _, err := netip.ParseAddr(address); err == nil {
		address = net.JoinHostPort(address, "53")
	}
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil, usagef("--resolver takes an IP address, with or without a port, not %q", address)
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}}, nil
}

// storeOpener is withStore, withRecords or the like.
type storeOpener func(ctx context.Context, name string, use func(storage.Storage) error) error

// opened is a storeOpener for a store that is open already.
func opened(store storage.Storage) storeOpener {
	return func(_ context.Context, _ string, use func(storage.Storage) error) error { return use(store) }
}

// withVerifier is for the commands that request nothing of a site.
func (f *visitFlags) withVerifier(ctx context.Context, open storeOpener, use func(*verify.Verifier) error) error {
	config, err := f.config()
	if err != nil {
		return err
	}
	return open(ctx, f.db, func(store storage.Storage) error {
		verifier, err := verify.New(store, config)
		if err != nil {
			return err
		}
		return use(verifier)
	})
}

// changeRecord makes one call of a verifier, after a rehearsal, and returns what that gave.
func changeRecord[T any](ctx context.Context, f *visitFlags, open storeOpener, call func(context.Context, *verify.Verifier) (T, error)) (record T, err error) {
	with := func(ctx context.Context, open storeOpener) error {
		return f.withVerifier(ctx, open, func(v *verify.Verifier) (err error) {
			record, err = call(ctx, v)
			return err
		})
	}
	if err := rehearse(ctx, func(ctx context.Context, store storage.Storage) error { return with(ctx, opened(store)) }); err != nil {
		return record, err
	}
	err = with(ctx, open)
	return record, err
}

// noOptOuts is what a missing database means for a command that needs no proof.
const noOptOuts = ", and so no opt-out list to go by; nothing was requested"

// noProofs is what it means for one that does.
func noProofs(url string) string {
	typed, _ := urls.ParseTyped(url) // One that is no URL is refused before a database is looked for.
	if typed.URL == "" {
		return ""
	}
	return fmt.Sprintf(`, so %s is not verified and nothing was requested; see "sitewalk domain --help"`,
		urls.Hostname(typed.URL))
}

// withPermissions is withRecords for a command that makes requests. If the database that was named is
// missing, the error ends in what that means.
func (f *visitFlags) withPermissions(ctx context.Context, meaning string, use func(storage.Storage) error) error {
	if f.db == defaultDatabase || f.db == inMemory {
		return withRecords(ctx, f.db, use)
	}
	return withMade(ctx, f.db, meaning, use)
}

// withVerifierAt is for the commands that request a URL.
func (f *visitFlags) withVerifierAt(
	ctx context.Context, url, ifNoDatabase string, use func(v *verify.Verifier, site string) error,
) error {
	site, err := f.siteOf(url)
	if err != nil {
		return err
	}
	config, err := f.config()
	if err != nil {
		return err
	}
	return f.withPermissions(ctx, ifNoDatabase, func(store storage.Storage) error {
		if err := f.aim(ctx, store, &config, site, url); err != nil {
			return err
		}
		verifier, err := verify.New(store, config)
		if err != nil {
			return err
		}
		return use(verifier, site)
	})
}

// aim allows private addresses if a URL's host is one. It first makes sure that the URL may be requested at all,
// so that the name of a site that is to be left alone is not even looked up.
func (f *visitFlags) aim(ctx context.Context, store storage.Storage, config *verify.Config, site, url string) error {
	wiring, err := crawlWiring(store, *config)
	if err != nil {
		return err
	}
	if err := wiring.Authorize(ctx, site, url); errors.Is(err, verify.ErrUnverified) {
		return fmt.Errorf("nothing was requested, as %w; %s", err, howToVerify(ctx, store, *config, url))
	} else if err != nil {
		return fmt.Errorf("nothing was requested, as %w", err)
	}
	config.Options.AllowPrivate = config.Options.AllowPrivate || isPrivate(ctx, config.Wiring.Resolver, url)
	return nil
}

// crawlWiring adds what every crawl of the command has: business details, the opt-out list and, for a site read, proofs.
func crawlWiring(store storage.Storage, config verify.Config) (sitewalk.Wiring, error) {
	wiring := config.Wiring
	wiring.Authorize, wiring.Extractors = verify.HonorOptOuts(store), []sitewalk.Extractor{verify.BusinessExtractor()}
	if config.Options.Profile != sitewalk.ProfileSiteRead {
		return wiring, nil
	}
	verifier, err := verify.New(store, config)
	wiring.Authorize = verifier.Authorize
	return wiring, err
}

// howToVerify names the site key that has a proof for a URL, or else the command that starts one.
func howToVerify(ctx context.Context, store storage.Storage, config verify.Config, url string) string {
	typed, _ := urls.ParseTyped(url) // It has a site key.
	if verifier, err := verify.New(store, config); err == nil {
		for proof, err := range verifier.AllProofs(ctx) {
			if err == nil && proof.State == verify.ProofVerified && strings.HasSuffix("."+urls.Hostname(typed.URL), "."+proof.Domain) {
				return fmt.Sprintf("--site %s has a proof of %s", proof.Site, proof.Domain)
			}
		}
	}
	return `see "sitewalk domain --help"`
}

// isPrivate reports whether a URL's host is itself a private address. Whoever typed
// that meant to reach it.
func isPrivate(ctx context.Context, resolver *net.Resolver, url string) bool {
	typed, err := urls.ParseTyped(url)
	return err == nil && fetch.IsPrivateHost(ctx, resolver, urls.Hostname(typed.URL))
}
