package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

// retryAfter is how soon a recheck that did not confirm a proof is tried again.
const retryAfter = 10 * time.Minute

// RecheckProofs checks again the proofs of every site that are due, and yields each as it then stands.
// Using a proof does so anyway; this finds out before a customer needs it.
func (v *Verifier) RecheckProofs(ctx context.Context) iter.Seq2[*Proof, error] {
	return func(yield func(*Proof, error) bool) {
		for proof, err := range v.AllProofs(ctx) {
			if err == nil && !v.isDue(proof) {
				continue
			}
			if err == nil {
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

// expire lapses a proof that has gone unconfirmed for too long.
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
