package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// retryAfter is how soon a recheck that did not confirm a proof is tried again.
const retryAfter = 10 * time.Minute

// RecheckProofs checks again the proofs of every site that are due, and yields each as it then stands.
// Using a proof does so anyway; this finds out before a customer needs it.
func (v *Verifier) RecheckProofs(ctx context.Context) iter.Seq2[*Proof, error] {
	return func(yield func(*Proof, error) bool) {
		for proof, err := range v.AllProofs(ctx) {
			if err == nil {
				if !v.isDue(proof) {
					continue
				}
				err = refuseOptedOut(ctx, v.store, host(proof.Domain))
			}
			if errors.Is(err, ErrOptedOut) {
				continue
			}
			if err == nil {
				*proof, err = v.recheck(ctx, *proof)
			}
			if !yield(proof, err) || err != nil {
				return
			}
		}
	}
}

// ProofFor returns the proof that a site has for a URL: the nearest one in force that covers it, or else that of the URL's
// own domain, whose State is empty if there is none. It rechecks and stores nothing. For a host that cannot be verified the
// error matches [sitewalk.ErrInvalid], and for one that has opted out [ErrOptedOut].
func (v *Verifier) ProofFor(ctx context.Context, site, url string) (Proof, error) {
	own, err := v.loadClaimable(ctx, site, url)
	if err != nil {
		return own, err
	}
	for _, domain := range host(own.Domain).owners() {
		if proof, err := v.load(ctx, site, domain); err != nil || proof.State == ProofVerified {
			return proof, err
		}
	}
	return own, nil
}

// requireProof returns nil if one of a host's owners has a proof in force. Otherwise the error describes the nearest proof that exists.
func (v *Verifier) requireProof(ctx context.Context, site string, h host) error {
	var nearest *Proof
	for _, domain := range h.owners() {
		proof, err := v.load(ctx, site, domain)
		if err == nil && v.isDue(&proof) {
			proof, err = v.recheck(ctx, proof)
		}
		if err != nil || proof.State == ProofVerified {
			return halt(err)
		}
		if nearest == nil && proof.State != "" {
			nearest = &proof
		}
	}
	why := "it has no proof of ownership"
	switch {
	case h.isAddress():
		why = "an IP address cannot be verified"
	case nearest == nil:
	case nearest.State == ProofPending:
		why = fmt.Sprintf("the TXT record %s has yet to be published and verified", nearest.Record.Name)
	case nearest.State == ProofRevoked:
		why = fmt.Sprintf("the proof for %s was revoked", nearest.Domain)
	case nearest.State == ProofDamaged:
		why = fmt.Sprintf("the proof for %s is damaged: %s", nearest.Domain, nearest.Problem)
	default:
		why = fmt.Sprintf("the proof for %s has lapsed: %s", nearest.Domain, nearest.Problem)
	}
	return fmt.Errorf("%s is %w for site %s: %s", h, ErrUnverified, site, why)
}

func (v *Verifier) isDue(p *Proof) bool {
	interval := v.config.RecheckAfter
	if p.Problem != "" {
		interval = min(interval, retryAfter)
	}
	return (p.State == ProofVerified || p.State == ProofLapsed) && time.Since(p.CheckedAt) >= interval
}

func (v *Verifier) expire(p *Proof) {
	if p.State == ProofVerified && time.Since(p.ConfirmedAt) > v.config.MaxProofAge {
		p.State = ProofLapsed
		p.Problem = cmp.Or(p.Problem, "it has not been confirmed since "+p.ConfirmedAt.Format(time.DateOnly))
	}
}

func (v *Verifier) recheck(ctx context.Context, p Proof) (Proof, error) {
	if p.Method == MethodDNS {
		return v.recordEvidence(ctx, p, p.Method, v.lookUp(ctx, p.Record))
	}
	return v.recordEvidence(ctx, p, p.Method, v.findZoneAgain(ctx, p))
}

// recordEvidence stores what a method found of a proof, unless the proof has been revoked or confirmed meanwhile.
func (v *Verifier) recordEvidence(ctx context.Context, tried Proof, method Method, found evidence) (Proof, error) {
	if ctx.Err() != nil {
		return tried, context.Cause(ctx) // An interrupted lookup has found nothing.
	}
	return v.update(ctx, tried, func(p *Proof) error {
		withdrawn := !p.RevokedAt.Equal(tried.RevokedAt) || p.State == "" && tried.State != ""
		if withdrawn || !found.holds && p.ConfirmedAt.After(tried.ConfirmedAt) {
			return storeio.ErrUnchanged
		}
		p.CheckedAt = journal.Now()
		p.Problem = found.problem
		if found.holds {
			p.State = ProofVerified
			p.Method = method
			p.Zone = found.basis
			p.ConfirmedAt = p.CheckedAt
		} else if found.conclusive && p.State == ProofVerified {
			if found.zone != nil && p.isBasedOn(*found.zone) {
				p.Zone.ID = found.zone.ID // So that later rechecks go on asking about that zone.
			}
			p.State = ProofLapsed
		}
		return nil
	})
}

// evidenceTimeout covers all that one method asks.
const evidenceTimeout = 20 * time.Second

type evidence struct {
	holds bool
	// conclusive is false if there was no answer either way.
	conclusive bool
	problem    string
	// cause is the error for which there was no answer, if any. It is not stored.
	cause error
	// zone is the Cloudflare zone that decided it, if one did, and basis is what a proof keeps of one that holds.
	zone  *zone
	basis CloudflareZone
}

func proved() evidence { return evidence{holds: true, conclusive: true} }

func disproved(format string, args ...any) evidence {
	return evidence{conclusive: true, problem: fmt.Sprintf(format, args...)}
}

func unanswered(format string, args ...any) evidence {
	return evidence{problem: fmt.Sprintf(format, args...)}
}

func (e evidence) causedBy(err error) evidence {
	e.cause = err
	return e
}

func (e evidence) err(domain string) error {
	if e.holds {
		return nil
	}
	return fmt.Errorf("%s was %w: %w", domain, ErrUnverified, problemError{e.problem, e.cause})
}

// problemError keeps a cause out of the message, which customers are shown.
type problemError struct {
	problem string
	cause   error
}

func (e problemError) Error() string { return e.problem }

func (e problemError) Unwrap() error { return e.cause }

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
		return unanswered("DNS did not answer in time for %s", record.Name).causedBy(err)
	case err != nil:
		return unanswered("DNS gave no answer for %s: the name server failed or cannot be reached", record.Name).causedBy(err)
	}
	return disproved("no TXT record at %s has the value that was issued; %s", record.Name, describeOthers(values, record.Value))
}

// describeOthers says what was found in place of the value that was issued. It quotes only what looks like an attempt at
// that, since the name may be an alias of one that only the operator's network can see.
func describeOthers(values []string, issued string) string {
	const maxQuoted, maxBytes = 3, 120
	label, token, _ := strings.Cut(issued, "=")
	var found []string
	for _, value := range slices.Sorted(slices.Values(values)) {
		lower := strings.ToLower(value)
		if len(found) < maxQuoted && (strings.Contains(lower, label) || strings.Contains(lower, token)) {
			found = append(found, strconv.Quote(textutil.Truncate(value, maxBytes)))
		}
	}
	if others := len(values) - len(found); others > 0 {
		found = append(found, textutil.Plural(others, "other value"))
	}
	return "it has " + cmp.Or(textutil.List(found), "none")
}
