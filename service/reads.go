package service

import (
	"context"
	"errors"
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
// in any process, so it is worked out afresh each time. It only schedules: a read asks the verifier before each request.
type readPlan struct {
	*Service
	// verified has the domains of each site key that apply has yet to see.
	verified map[string][]string
	optedOut map[string]bool
	// damaged has the opt-outs and proofs that cannot be read. Each stops the reads of its own domain.
	damaged []damagedRecord
}

func (s *Service) planReads(ctx context.Context) (*readPlan, error) {
	plan := &readPlan{Service: s, verified: map[string][]string{}, optedOut: map[string]bool{}}
	for entry, err := range s.verifier.OptOuts(ctx) {
		if err != nil {
			return nil, err
		}
		plan.optedOut[entry.Domain] = true
		if entry.Damage != "" {
			plan.damaged = append(plan.damaged, damagedRecord{kind: "opt-out", domain: entry.Domain, problem: entry.Damage})
		}
	}
	for proof, err := range s.verifier.AllProofs(ctx) {
		if err != nil {
			return nil, err
		}
		if proof.State == verify.ProofVerified {
			plan.verified[proof.Site] = append(plan.verified[proof.Site], proof.Domain)
		}
		if proof.State == verify.ProofDamaged {
			plan.damaged = append(plan.damaged, damagedRecord{"proof", proof.Site, proof.Domain, proof.Problem})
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

// apply returns a site with its reads started or stopped. A failure is logged, so that it holds no other site up.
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
		p.config.Logger.ErrorContext(ctx, "scheduling site reads failed", "site", site.Key, "error", err)
		return site
	}
	return changed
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
			p.config.Logger.ErrorContext(ctx, "scheduling site reads failed", "site", key, "error", err)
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
