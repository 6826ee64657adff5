package verify

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/changelog"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Proof is what is known of one site key's control of one domain. Once verified it covers that domain, its www twin
// and its subdomains, on any port, for that site key alone.
type Proof struct {
	Site   string     `json:"site"`
	Domain string     `json:"domain"`
	State  ProofState `json:"state"`
	// Method is how it was last verified.
	Method Method `json:"method,omitempty"`
	// Record is what the customer has to publish, and keep, for a proof by DNS. See [Verifier.Challenge].
	Record TXTRecord `json:"record,omitzero"`
	// Zone is what a proof by Cloudflare is based on.
	Zone CloudflareZone `json:"zone,omitzero"`
	// ConfirmedAt is when it was last found to hold, and CheckedAt when that was last tried.
	ConfirmedAt time.Time `json:"confirmed_at,omitzero"`
	CheckedAt   time.Time `json:"checked_at,omitzero"`
	// Problem is why that try did not confirm it.
	Problem string `json:"problem,omitempty"`
	// RevokedAt is when it was last revoked.
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

func proofRecords() storeio.Collection[Proof] {
	return storeio.Collection[Proof]{
		Prefix: "sitewalk/proof/",
		Valid:  func(p *Proof, site, domain string) bool { return p.Site == site && p.Domain == domain && p.State != "" },
		Placeholder: func(site, domain string, damage error) *Proof {
			problem := fmt.Sprintf("its record cannot be read (%v), so verify the domain again", damage)
			return &Proof{Site: site, Domain: domain, State: ProofDamaged, Problem: textutil.Storable(problem)}
		},
	}
}

// TXTRecord is a DNS record that holds a token.
type TXTRecord struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ProofState is the state of a proof. Only a verified one allows anything.
type ProofState string

// The states.
const (
	ProofPending  ProofState = "pending" // it has a record to publish, which has not been seen
	ProofVerified ProofState = "verified"
	ProofLapsed   ProofState = "lapsed"  // it no longer holds; a recheck that succeeds restores it
	ProofRevoked  ProofState = "revoked" // no recheck restores it
	ProofDamaged  ProofState = "damaged" // its record cannot be read; verifying the domain again replaces it
)

// Method is a way to prove control of a domain.
type Method string

// The methods.
const (
	MethodDNS        Method = "dns"
	MethodCloudflare Method = "cloudflare"
)

// Challenge returns a site's proof for a domain with the TXT record to publish. The record is issued on the first
// call, and stays the same until the proof is revoked. A domain may be given as a URL.
func (v *Verifier) Challenge(ctx context.Context, site, domain string) (Proof, error) {
	proof, err := v.loadClaimable(ctx, site, domain)
	if err != nil {
		return proof, err
	}
	name := strings.ToLower(v.config.Options.UserAgent.Name)
	return v.update(ctx, proof, func(p *Proof) error {
		if p.Record.Value != "" {
			return storeio.ErrUnchanged
		}
		// A name of its own lets the record exist beside a CNAME, and keeps the CNAME's target from publishing it.
		p.Record.Name = fmt.Sprintf("_%.52s-challenge.%s", name, p.Domain)
		p.Record.Value = name + "-verification=" + strings.ToLower(rand.Text())
		if p.State == "" || p.State == ProofRevoked || p.State == ProofDamaged {
			p.State = ProofPending
			p.Method = ""
			p.Problem = ""
		}
		return nil
	})
}

// VerifyDNS looks for the record that [Verifier.Challenge] issued. If it is not there, or DNS gives no answer,
// the error matches [ErrUnverified] and says which. The proof is returned as it then stands.
func (v *Verifier) VerifyDNS(ctx context.Context, site, domain string) (Proof, error) {
	proof, err := v.loadClaimable(ctx, site, domain)
	if err != nil {
		return proof, err
	}
	if proof.Record.Value == "" {
		return proof, fmt.Errorf("%s is %w: site %s has no TXT record to look for until one is issued", proof.Domain, ErrUnverified, site)
	}
	found := v.lookUp(ctx, proof.Record)
	if !found.holds && proof.Method == MethodCloudflare {
		return proof, cmp.Or(ctx.Err(), found.err(proof.Domain))
	}
	return v.finishVerifying(ctx, proof, MethodDNS, found)
}

// VerifyCloudflare verifies a domain if the customer's API token can see an active zone that is the domain or a
// parent of it, and whose DNS Cloudflare serves. The token needs the permission to read zones, and is not stored.
// Otherwise the error matches [ErrUnverified] and says why. Any proof that the domain has then stays as it is,
// unless it is based on the same zone that has just failed the check.
func (v *Verifier) VerifyCloudflare(ctx context.Context, site, domain, token string) (Proof, error) {
	proof, err := v.loadClaimable(ctx, site, domain)
	if err := cmp.Or(checkToken(token), err); err != nil {
		return proof, err
	}
	found := v.findZone(ctx, proof, token, anyZone)
	if !found.holds && (found.zone == nil || !proof.isBasedOn(*found.zone)) {
		return proof, cmp.Or(ctx.Err(), found.err(proof.Domain))
	}
	return v.finishVerifying(ctx, proof, MethodCloudflare, found)
}

func (v *Verifier) finishVerifying(ctx context.Context, tried Proof, method Method, found evidence) (Proof, error) {
	proof, err := v.recordEvidence(ctx, tried, method, found)
	if found.holds && proof.State != ProofVerified {
		found = disproved("the proof was revoked meanwhile")
	}
	return proof, cmp.Or(err, found.err(proof.Domain))
}

// Revoke ends a proof, and voids its record. A read that is running makes no further request, unless a parent
// domain's proof covers it too. If there is no such proof, the error matches [storage.ErrNotFound].
func (v *Verifier) Revoke(ctx context.Context, site, domain string) (Proof, error) {
	h, err := parseOwnable(site, domain)
	if err != nil {
		return Proof{}, err
	}
	return v.update(ctx, Proof{Site: site, Domain: string(h)}, func(p *Proof) error {
		if p.State == "" {
			return fmt.Errorf("a proof of %s for site %s: %w", h, site, storage.ErrNotFound)
		}
		// The time tells a verification that was under way to write nothing, so it must differ each time.
		revoked := journal.Now()
		if !revoked.After(p.RevokedAt) {
			revoked = p.RevokedAt.Add(time.Millisecond)
		}
		p.State = ProofRevoked
		p.Record = TXTRecord{}
		p.Problem = ""
		p.RevokedAt = revoked
		return nil
	})
}

// Proofs yields a site's proofs in order of domain. It rechecks none.
func (v *Verifier) Proofs(ctx context.Context, site string) iter.Seq2[*Proof, error] {
	if err := checkSite(site); err != nil { // Or an empty key would show every customer's.
		return func(yield func(*Proof, error) bool) { yield(nil, err) }
	}
	return v.proofs(ctx, site)
}

// AllProofs is [Verifier.Proofs] for each site in turn.
func (v *Verifier) AllProofs(ctx context.Context) iter.Seq2[*Proof, error] { return v.proofs(ctx, "") }

func (v *Verifier) proofs(ctx context.Context, site string) iter.Seq2[*Proof, error] {
	return func(yield func(*Proof, error) bool) {
		for proof, err := range proofRecords().List(ctx, v.store, site) {
			if err == nil {
				v.expire(proof)
			}
			if !yield(proof, err) {
				return
			}
		}
	}
}

// loadClaimable checks that a site may try to verify a domain, and returns the proof so far. Its State is empty if there is none.
func (v *Verifier) loadClaimable(ctx context.Context, site, domain string) (Proof, error) {
	h, err := parseOwnable(site, domain)
	if err != nil {
		return Proof{}, err
	}
	if err := refuseOptedOut(ctx, v.store, h); err != nil {
		return Proof{}, err
	}
	return v.load(ctx, site, h)
}

func (v *Verifier) load(ctx context.Context, site string, domain host) (Proof, error) {
	kept, err := proofRecords().Get(ctx, v.store, site, string(domain))
	proof := cmp.Or(kept, &Proof{Site: site, Domain: string(domain)})
	v.expire(proof)
	return *proof, err
}

// logged returns the store for a change of a proof or an opt-out, by which a service in any process starts or stops its reads.
func (v *Verifier) logged() storage.Storage { return changelog.Writer{Storage: v.store} }

// update changes the stored proof with the same site and domain as the one given, and returns it.
func (v *Verifier) update(ctx context.Context, which Proof, change func(*Proof) error) (Proof, error) {
	proof, before := which, which.State
	err := proofRecords().Update(ctx, v.logged(), which.Site, which.Domain, func(kept *Proof) (*Proof, error) {
		proof = *cmp.Or(kept, &Proof{Site: which.Site, Domain: which.Domain})
		before = proof.State
		v.expire(&proof)
		return &proof, change(&proof)
	})
	if err != nil {
		return which, err
	}
	if proof.State != before {
		v.config.Wiring.Logger.InfoContext(ctx, "proof changed", "site", proof.Site,
			"domain", proof.Domain, "state", proof.State, "problem", proof.Problem)
	}
	return proof, nil
}
