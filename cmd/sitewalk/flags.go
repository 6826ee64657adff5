package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

// In the library 0 means the default and -1 no limit. Nobody who types them means that, so these flags translate.

// setCount sets a number from 1.
func setCount[N int | int64](value *N) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		switch {
		case err != nil:
			return errors.New("it is not a whole number")
		case n < 0:
			return errors.New("it cannot be negative")
		case n == 0:
			return errors.New("it must be at least 1")
		}
		*value = N(n)
		return nil
	}
}

// setLimit sets a count or "unlimited".
func setLimit(value *int) func(string) error {
	return func(text string) error {
		if text == "unlimited" {
			*value = sitewalk.NoLimit
			return nil
		}
		return setCount(value)(text)
	}
}

const maxTextHelp = "keep at most `N` bytes of a page's text, or \"unlimited\" (the default)"

// setDuration sets a time, or none for 0.
func setDuration(value *time.Duration) func(string) error {
	return func(text string) error {
		duration, err := time.ParseDuration(text)
		switch {
		case err != nil:
			return errors.New("it is not a time such as 500ms or 2s")
		case duration < 0:
			return errors.New("it cannot be negative")
		}
		*value = cmp.Or(duration, sitewalk.NoLimit)
		return nil
	}
}

// setPositive sets a time for which 0 would be unclear.
func setPositive(value *time.Duration) func(string) error {
	return func(text string) error {
		if err := setDuration(value)(text); err != nil || *value > 0 {
			return err
		}
		return errors.New("it must be more than 0")
	}
}

// filledFlag is text that is not empty, so that a script's unset variable does not choose the default.
type filledFlag struct{ value *string }

func (filledFlag) Type() string { return "text" }

func (f filledFlag) String() string { return *cmp.Or(f.value, new(string)) }

func (f filledFlag) Set(text string) error {
	*f.value = strings.TrimSpace(text)
	if *f.value == "" {
		return errors.New("it is empty")
	}
	return nil
}

type secretFlags struct {
	headers      []string
	toSubdomains bool
}

func (f *secretFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.headers, "header", nil, "send a secret `header`, as \"Name: value\"; may be repeated")
	command.Flags().BoolVar(&f.toSubdomains, "secrets-to-subdomains", false,
		"send --header and the URL's password or token to subdomains too")
}

func (f *secretFlags) wiring() (sitewalk.Wiring, error) {
	header := http.Header{}
	for _, line := range f.headers {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return sitewalk.Wiring{}, usagef(`--header takes "Name: value"`) // Without repeating what may be a secret.
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if _, err := secret.New(urls.Typed{}, header); err != nil {
		return sitewalk.Wiring{}, usagef("--header: %v", err)
	}
	return sitewalk.Wiring{
		SecretsToSubdomains: f.toSubdomains,
		SecretHeaders:       func(context.Context, string) (http.Header, error) { return header, nil },
	}, nil
}

const (
	cloudflareTokenVariable = "SITEWALK_CLOUDFLARE_TOKEN"
	cloudflareURLVariable   = "SITEWALK_CLOUDFLARE_URL"
)

// visitFlags are shared by the commands that make requests, or manage proofs and opt-outs. Each adds those it needs.
type visitFlags struct {
	db, site   string
	options    sitewalk.Options
	secrets    secretFlags
	resolver   string
	cloudflare bool
	proxy      proxyFlag
	// url is the one that the command is to request, if any.
	url string
	// siteIsDefault is true if the site's key was made from a host.
	siteIsDefault bool
}

func (f *visitFlags) addSite(command *cobra.Command) {
	addDatabase(command, &f.db)
	command.Flags().StringVar(&f.site, "site", "", "the `key` that the proof is for (default: the host without www.)")
}

func (f *visitFlags) addIdentity(command *cobra.Command) {
	agent := &f.options.UserAgent
	command.Flags().StringVar(&agent.Name, "agent", "", "the crawler's `name`, which robots.txt can address (default SitewalkBot)")
	command.Flags().StringVar(&agent.URL, "agent-url", "", "a `URL` for the User-Agent, where site owners can learn who you are")
}

func (f *visitFlags) addPace(command *cobra.Command) {
	o, flags := &f.options, command.Flags()
	flags.Func("max-per-host", "have at most `N` requests in flight to a host (audit: 4)", setCount(&o.MaxPerHost))
	flags.Func("gap", "leave this `time` between requests to a host, such as 500ms", setDuration(&o.Gap))
	flags.Func("timeout", "give a request this `time`; 0 is no limit (audit: 20s)", setDuration(&o.Timeout))
}

func (f *visitFlags) addResolver(command *cobra.Command) {
	command.Flags().StringVar(&f.resolver, "resolver", "", "ask the DNS server at this IP `address`, with or without a port")
}

func (f *visitFlags) addNetwork(command *cobra.Command) {
	command.Flags().BoolVar(&f.options.AllowPrivate, "allow-private", false, "allow private addresses even if the start host is not one")
	f.addResolver(command)
	f.addProxy(command)
}

// addCloudflare makes the token the site's own, which can end its proofs. Otherwise it is a shared one.
func (f *visitFlags) addCloudflare(command *cobra.Command) {
	command.Flags().BoolVar(&f.cloudflare, "cloudflare", false, "check the site's ownership with the API token in "+cloudflareTokenVariable)
}

// defaultSite gives --site its default, the key of a URL or a domain. It refuses what is neither.
func (f *visitFlags) defaultSite(url string) error {
	site, err := sitewalk.SiteKey(url)
	if f.site == "" {
		f.site = site
		f.siteIsDefault = true
	}
	return err
}

// config checks the flags. Its Options and Wiring serve any crawl.
func (f *visitFlags) config() (config verify.Config, err error) {
	if err := f.chooseProxy(); err != nil {
		return config, err
	}
	if _, err := f.options.Resolve(); err != nil {
		return config, err
	}
	config.Options = f.options
	config.CloudflareURL = os.Getenv(cloudflareURLVariable)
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

func (a *app) verifier(ctx context.Context, f *visitFlags, options database.Options) (*verify.Verifier, error) {
	config, err := f.config()
	if err == nil {
		_, err = verify.New(memory.New(), config) // A mistake is to leave no database behind.
	}
	if err != nil {
		return nil, err
	}
	store, err := a.admit(ctx, f, options, &config)
	if err != nil {
		return nil, err
	}
	return verify.New(store, config)
}

// noOptOuts is what a missing database means for a command that requests a URL and needs no proof.
const noOptOuts = ", and so no opt-out list to go by; nothing was requested"

// needingProof is how a command that needs a proof for a URL opens the database.
func needingProof(url string) database.Options {
	return database.Optional(", so " + hostname(url) + ` is not verified and nothing was requested; see "sitewalk domain --help"`)
}

// hostname returns that of a typed URL, or "" if it is none.
func hostname(url string) string {
	typed, err := urls.ParseTyped(url)
	if err != nil {
		return ""
	}
	return urls.Hostname(typed.URL)
}

// admit opens the database. If a URL is to be requested, it makes sure that it may be, and then allows private
// addresses if its host is one. In that order, the name of a site that has opted out is not even looked up.
func (a *app) admit(ctx context.Context, f *visitFlags, options database.Options, config *verify.Config) (storage.Storage, error) {
	db, err := a.open(ctx, f.db, options)
	if err == nil && f.siteIsDefault {
		f.site = keyAfterMove(ctx, db.Store, f.site)
	}
	if err != nil || f.url == "" {
		return db.Store, err
	}
	wiring, err := crawlWiring(db.Store, *config)
	if err != nil {
		return nil, err
	}
	if err := wiring.Authorize(ctx, f.site, f.url); errors.Is(err, verify.ErrUnverified) {
		return nil, fmt.Errorf("nothing was requested, as %w; %s", err, howToVerify(ctx, db.Store, *config, f.url))
	} else if err != nil {
		return nil, fmt.Errorf("nothing was requested, as %w", err)
	}
	// Whoever typed a private address meant to reach it.
	config.Options.AllowPrivate = config.Options.AllowPrivate || fetch.IsPrivateHost(ctx, config.Wiring.Resolver, hostname(f.url))
	return db.Store, nil
}

// crawlWiring adds what every crawl of the command has: business details, the opt-out list and, for a site read, proofs.
func crawlWiring(store storage.Storage, config verify.Config) (sitewalk.Wiring, error) {
	wiring := config.Wiring
	wiring.Authorize = verify.HonorOptOuts(store)
	wiring.Extractors = []sitewalk.Extractor{verify.BusinessExtractor()}
	if config.Options.Profile != sitewalk.ProfileSiteRead {
		return wiring, nil
	}
	verifier, err := verify.New(store, config)
	wiring.Authorize = verifier.Authorize
	return wiring, err
}

// howToVerify names the site key that has a proof for a URL, or else the command that starts one.
func howToVerify(ctx context.Context, store storage.Storage, config verify.Config, url string) string {
	if verifier, err := verify.New(store, config); err == nil {
		for proof, err := range verifier.AllProofs(ctx) {
			if err == nil && proof.State == verify.ProofVerified && strings.HasSuffix("."+hostname(url), "."+proof.Domain) {
				return fmt.Sprintf("--site %s has a proof of %s", proof.Site, proof.Domain)
			}
		}
	}
	return `see "sitewalk domain --help"`
}
