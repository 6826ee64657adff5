package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/cloudflare"
	"github.com/sitewalk-go/sitewalk/internal/secret"
)

// evidenceTimeout covers all that one method asks.
const evidenceTimeout = 20 * time.Second

// evidence is what DNS or Cloudflare said of a proof.
type evidence struct {
	holds bool
	// conclusive is false if there was no answer either way.
	conclusive bool
	problem    string
}

func proved() evidence { return evidence{holds: true, conclusive: true} }

func disproved(format string, args ...any) evidence {
	return evidence{conclusive: true, problem: fmt.Sprintf(format, args...)}
}

func unanswered(format string, args ...any) evidence {
	return evidence{problem: fmt.Sprintf(format, args...)}
}

func (e evidence) err(domain string) error {
	if e.holds {
		return nil
	}
	return fmt.Errorf("%s was %w: %s", domain, ErrUnverified, e.problem)
}

func (v *Verifier) lookUp(ctx context.Context, record TXTRecord) evidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	// Without the final dot the resolver would also try its search domains, which are not the customer's.
	values, err := v.config.Wiring.Resolver.LookupTXT(ctx, record.Name+".")
	failure, isDNS := errors.AsType[*net.DNSError](err)
	// Some control panels publish the quotes that were typed.
	matches := func(value string) bool { return strings.EqualFold(strings.Trim(value, ` "`), record.Value) }
	switch {
	case slices.ContainsFunc(values, matches):
		return proved()
	case isDNS && failure.IsNotFound:
		return disproved("there is no TXT record at %s", record.Name)
	case isDNS && failure.IsTimeout:
		return unanswered("DNS did not answer in time for %s", record.Name)
	case err != nil:
		return unanswered("DNS gave no answer for %s: the name server failed or cannot be reached", record.Name)
	}
	return disproved("no TXT record at %s has the value that was issued", record.Name)
}

func checkToken(token string) error {
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return invalid("Cloudflare API token: it is empty, or has a space or another character that no token has")
	}
	return nil
}

func (v *Verifier) findZone(ctx context.Context, domain host, token string) evidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	found := disproved("the Cloudflare API token sees no zone for it")
	for _, name := range domain.owners() {
		zones, err := v.cloudflare.Zones(ctx, token, string(name))
		if errors.Is(err, cloudflare.ErrToken) {
			return disproved("at Cloudflare %v", err)
		} else if err != nil {
			return unanswered("Cloudflare gave no answer: %v", err)
		}
		for _, zone := range zones {
			switch {
			case zone.Type == "internal":
				found = disproved("the Cloudflare zone %s is internal, which says nothing of public DNS", name)
			case zone.Status == "active":
				return proved()
			default:
				found = disproved("the Cloudflare zone %s is %s, and only an active one is proof", name, cmp.Or(secret.Quote(zone.Status, token), "without a status"))
			}
		}
	}
	return found
}

// findZoneAgain is findZone with the token that the host service keeps.
func (v *Verifier) findZoneAgain(ctx context.Context, p Proof) evidence {
	var token string
	if v.config.CloudflareToken != nil {
		var err error
		if token, err = v.config.CloudflareToken(ctx, p.Site); err != nil {
			// The problem is stored and shown to customers, which the service's own error may not be fit for.
			v.config.Wiring.Logger.WarnContext(ctx, "no Cloudflare API token", "site", p.Site, "error", err)
			token = ""
		}
	}
	if checkToken(token) != nil {
		return unanswered("there is no Cloudflare API token to check it with")
	}
	return v.findZone(ctx, host(p.Domain), token)
}
