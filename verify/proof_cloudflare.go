package verify

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/verify/internal/cloudflare"
)

// CloudflareZone is the zone in which a proof was last confirmed. It identifies the proof's account when one API token
// is tried for many sites; see [Config.SharedCloudflareToken].
type CloudflareZone struct {
	// ID is Cloudflare's, which no zone of another account has.
	ID string `json:"id"`
	// TokenHash recognises the token that saw it. The token cannot be worked out from it.
	TokenHash string `json:"token_hash"`
}

func checkToken(token string) error {
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return invalid("Cloudflare API token: it is empty, or has a space or another character that no token has")
	}
	return nil
}

// hashToken differs from proof to proof, so that it does not show which sites share a token.
func (p *Proof) hashToken(token string) string {
	return storeio.HashedKey("", p.Site+"\x00"+p.Domain+"\x00"+token)
}

// isBasedOn reports whether a proof was made from a zone. One in force that does not name its zone is taken to be from
// an active one, as a zone of any other status may be a stranger's or a former owner's.
func (p *Proof) isBasedOn(zone cloudflare.Zone) bool {
	switch {
	case p.Method != MethodCloudflare:
		return false
	case p.Zone.ID != "":
		return p.Zone.ID == zone.ID
	}
	return p.State == ProofVerified && zone.Status == "active" && zone.Type != "internal"
}

func anyZone(cloudflare.Zone) bool { return true }

// findZone looks for a zone that proves a proof's domain, among those that the token sees and that are eligible.
func (v *Verifier) findZone(ctx context.Context, p Proof, token string, eligible func(cloudflare.Zone) bool) evidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	client := cloudflare.Client{BaseURL: v.config.CloudflareURL, Transport: v.config.CloudflareTransport}
	found := disproved("the Cloudflare API token sees no zone for it")
	for _, name := range host(p.Domain).owners() {
		zones, err := client.Zones(ctx, token, string(name))
		if errors.Is(err, cloudflare.ErrToken) {
			return disproved("at Cloudflare %v", err)
		}
		if err != nil {
			return unanswered("Cloudflare gave no answer: %v", err)
		}
		for _, zone := range zones {
			zone.ID = secret.Quote(zone.ID, token)
			if !eligible(zone) {
				continue
			}
			judged := judgeZone(zone, name, token)
			judged.zone = &zone
			if judged.holds {
				judged.basis = CloudflareZone{ID: zone.ID, TokenHash: p.hashToken(token)}
				return judged
			}
			if found.zone == nil || p.isBasedOn(zone) {
				found = judged
			}
		}
	}
	return found
}

// judgeZone accepts only a zone that Cloudflare would mark as moved if the domain's name servers changed.
func judgeZone(zone cloudflare.Zone, name host, token string) evidence {
	switch kind := cmp.Or(zone.Type, "full"); {
	case kind == "partial":
		return disproved("the Cloudflare zone %s is partial (a CNAME setup), and such a zone stays active after its "+
			"domain has changed hands, so verify by DNS instead", name)
	case kind != "full" && kind != "secondary":
		return disproved("the Cloudflare zone %s is %s, which says nothing of public DNS", name, secret.Quote(kind, token))
	case zone.Status != "active":
		status := cmp.Or(secret.Quote(zone.Status, token), "without a status")
		return disproved("the Cloudflare zone %s is %s, and only an active one is proof", name, status)
	}
	return proved()
}

// findZoneAgain is findZone with the site's own token, or else the shared one.
func (v *Verifier) findZoneAgain(ctx context.Context, p Proof) evidence {
	if v.config.CloudflareToken != nil {
		if token, err := v.config.CloudflareToken(ctx, p.Site); err != nil {
			// A proof's problem is stored and shown to customers, which the service's own error may not be fit for.
			v.config.Wiring.Logger.WarnContext(ctx, "no Cloudflare API token", "site", p.Site, "error", err)
		} else if checkToken(token) == nil {
			return v.findZone(ctx, p, token, anyZone)
		}
	}
	shared := v.config.SharedCloudflareToken
	switch {
	case shared == "":
		return unanswered("there is no Cloudflare API token to check it with")
	case p.hashToken(shared) == p.Zone.TokenHash:
		return v.findZone(ctx, p, shared, anyZone)
	}
	found := v.findZone(ctx, p, shared, p.isBasedOn)
	if found.conclusive && found.zone == nil {
		return unanswered("the Cloudflare API token at hand is not known to be this site's, so verify the domain again")
	}
	return found
}
