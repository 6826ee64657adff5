package service

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/verify"
)

// RecheckProofs checks again the proofs of ownership that have aged, so that reads stop for a site that has changed
// hands and start again for one whose record is back. [Service.Run] and package worker call it every hour.
func (s *Service) RecheckProofs(ctx context.Context) error {
	for _, err := range s.verifier.RecheckProofs(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

// readPlan brings the sites' NextReadAt in line with the proofs. Those are written by verifiers that know of no service,
// in any process, so it is worked out whenever a site is read. It only schedules: a read asks the verifier before each request.
type readPlan struct {
	*agenda
	// verified has the domains of each site key that apply has yet to see.
	verified map[string][]string
}

// readOptOuts takes one that is damaged to stop the reads of its own domain.
func (a *agenda) readOptOuts(ctx context.Context) error {
	a.optedOut = map[string]bool{}
	for entry, err := range a.verifier.OptOuts(ctx) {
		if err != nil {
			return err
		}
		a.optedOut[entry.Domain] = true
		if entry.Damage != "" {
			a.noteDamage(storeio.Everyone, damagedRecord{kind: "opt-out", domain: entry.Domain, problem: entry.Damage})
		}
	}
	return nil
}

func (a *agenda) planReads(proofs iter.Seq2[*verify.Proof, error]) (*readPlan, error) {
	plan := &readPlan{agenda: a, verified: map[string][]string{}}
	for proof, err := range proofs {
		if err != nil {
			return nil, err
		}
		if proof.State == verify.ProofVerified {
			plan.verified[proof.Site] = append(plan.verified[proof.Site], proof.Domain)
		}
		if proof.State == verify.ProofDamaged {
			a.noteDamage(proof.Site, damagedRecord{"proof", proof.Site, proof.Domain, proof.Problem})
		}
	}
	return plan, nil
}

func (p *readPlan) allows(key, url string) bool {
	host := urls.Hostname(url)
	for name := host; name != ""; _, name, _ = strings.Cut(name, ".") {
		if p.optedOut[name] {
			return false
		}
	}
	covers := func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) || "www."+host == domain }
	return slices.ContainsFunc(p.verified[key], covers)
}

// apply returns a site with its reads started or stopped.
func (p *readPlan) apply(ctx context.Context, site *Site) *Site {
	defer delete(p.verified, site.Key)
	if site.Damage != "" || site.Removing {
		return site
	}
	allowed := p.allows(site.Key, site.URL)
	if allowed == !site.NextReadAt.IsZero() {
		return site
	}
	changed, err := p.update(ctx, site.Key, func(site *Site) error {
		switch now, due := journal.Now(), site.LastReadAt.Add(verify.ReadInterval); {
		case allowed == !site.NextReadAt.IsZero():
			return storeio.ErrUnchanged
		case !allowed:
			site.NextReadAt = time.Time{}
			site.ReadRetry = Retry{}
		case due.After(now):
			site.NextReadAt = due
		default:
			site.NextReadAt = now
		}
		return nil
	})
	if err != nil {
		p.retry(ctx, site.Key, err)
		return site
	}
	return changed
}

// retry leaves a site for the next review, so that its failure holds no other up.
func (p *readPlan) retry(ctx context.Context, key string, err error) {
	p.config.Logger.ErrorContext(ctx, "scheduling site reads failed", "site", key, "error", err)
	p.next[key] = time.Now()
}

// adopt adds the site keys that are verified and that apply has not seen, for site reads alone.
func (p *readPlan) adopt(ctx context.Context) (sites []*Site) {
	for _, key := range slices.Sorted(maps.Keys(p.verified)) {
		// A key that is a host may have a port, which no proof has.
		candidates := append([]string{key}, p.verified[key]...)
		i := slices.IndexFunc(candidates, func(host string) bool {
			typed, err := urls.ParseTyped(host)
			return err == nil && urls.Host(typed.URL) == host && p.allows(key, typed.URL)
		})
		if i < 0 {
			continue
		}
		site, err := p.addForReads(ctx, key, candidates[i])
		if err == nil {
			sites = append(sites, site)
		} else if !errors.Is(err, ErrExists) && !errors.Is(err, verify.ErrUnverified) {
			p.retry(ctx, key, err)
		}
	}
	return sites
}

func (p *readPlan) addForReads(ctx context.Context, key, host string) (*Site, error) {
	// The proof may have gone with its site since the plan was made.
	if err := p.verifier.Authorize(ctx, key, host); err != nil {
		return nil, err
	}
	// It is never Private: nobody chose to add it, and its owner can point the domain anywhere.
	site, err := newSite(key, host, Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}})
	if err != nil {
		return nil, err
	}
	site.NextReadAt = site.AddedAt
	site.Adopted = true
	return p.insert(ctx, site)
}
