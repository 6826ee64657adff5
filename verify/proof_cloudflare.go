package verify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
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
func (p *Proof) isBasedOn(zone zone) bool {
	switch {
	case p.Method != MethodCloudflare:
		return false
	case p.Zone.ID != "":
		return p.Zone.ID == zone.ID
	}
	return p.State == ProofVerified && zone.Status == "active" && zone.Type != "internal"
}

func anyZone(zone) bool { return true }

func (v *Verifier) findZone(ctx context.Context, p Proof, token string, eligible func(zone) bool) evidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	found := disproved("the Cloudflare API token sees no zone for it")
	for _, name := range host(p.Domain).owners() {
		zones, err := v.zonesNamed(ctx, token, string(name))
		if errors.Is(err, errToken) {
			return disproved("at Cloudflare %v", err)
		}
		if err != nil {
			return unanswered("Cloudflare gave no answer: %v", err).causedBy(err)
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
func judgeZone(zone zone, name host, token string) evidence {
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

const (
	cloudflareURL = "https://api.cloudflare.com/client/v4"
	zonesPerPage  = 50
	// maxZonePages is far more than one name can fill, which is once for each account.
	maxZonePages = 20
	maxZoneReply = 4 << 20
)

// errToken matches the error for a token that Cloudflare does not accept. Any other error says nothing of the token.
var errToken = errors.New("the API token was refused")

// zone is a domain in a Cloudflare account. Anyone can add any domain, which is then "pending".
type zone struct {
	// ID differs between two accounts' zones of one name.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Type   string `json:"type"`
}

type zoneList struct {
	// Success is nil in anything but the API's own answer.
	Success *bool `json:"success"`
	Errors  []struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"errors"`
	Result     []zone `json:"result"`
	ResultInfo struct {
		TotalPages int `json:"total_pages"`
	} `json:"result_info"`
}

// zonesNamed returns the zones with exactly that name, whatever their status. No error has the token in it.
func (v *Verifier) zonesNamed(ctx context.Context, token, name string) (zones []zone, err error) {
	for page := 1; page <= maxZonePages; page++ {
		query := url.Values{"name": {name}, "page": {strconv.Itoa(page)}, "per_page": {strconv.Itoa(zonesPerPage)}}
		answer, err := v.listZones(ctx, token, query)
		if err != nil {
			return nil, err
		}
		for _, zone := range answer.Result {
			if strings.EqualFold(zone.Name, name) {
				zones = append(zones, zone)
			}
		}
		if len(answer.Result) < zonesPerPage && page >= answer.ResultInfo.TotalPages {
			return zones, nil
		}
	}
	return nil, fmt.Errorf("the list of zones named %s does not end", name)
}

func (v *Verifier) listZones(ctx context.Context, token string, query url.Values) (answer zoneList, err error) {
	api := fetch.API{Transport: v.config.CloudflareTransport}
	response, err := api.Call(ctx, v.config.CloudflareURL+"/zones?"+query.Encode(), token, nil, maxZoneReply)
	status := response.Status
	if status == 0 && err != nil {
		return answer, secret.QuoteError(err, token)
	}
	if json.NewDecoder(bytes.NewReader(response.Body)).Decode(&answer) != nil || answer.Success == nil {
		return answer, fmt.Errorf("HTTP %d, without the API's usual answer", status)
	}
	if *answer.Success && status == http.StatusOK {
		if answer.Result == nil { // No match is an empty list.
			return answer, errors.New("HTTP 200, without a list of zones")
		}
		return answer, nil
	}
	why := fmt.Sprint("HTTP ", status)
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden
	for _, failure := range answer.Errors {
		why += fmt.Sprintf(", %s (%d)", failure.Message, failure.Code)
		// These mean a malformed header, an invalid token and a failure to authenticate.
		refused = refused || status == http.StatusBadRequest && slices.Contains([]int{6003, 9109, 10000}, failure.Code)
	}
	why = secret.Quote(why, token)
	if refused {
		return answer, fmt.Errorf("%w: %s", errToken, why)
	}
	return answer, errors.New(why)
}
