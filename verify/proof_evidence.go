package verify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/verify/internal/cloudflare"
)

// evidenceTimeout covers all that one method asks.
const evidenceTimeout = 20 * time.Second

// evidence is what DNS or Cloudflare said of a proof.
type evidence struct {
	holds bool
	// conclusive is false if there was no answer either way.
	conclusive bool
	problem    string
	// zone is the Cloudflare zone that decided it, if one did, and basis is what a proof keeps of one that holds.
	zone  *cloudflare.Zone
	basis CloudflareZone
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
