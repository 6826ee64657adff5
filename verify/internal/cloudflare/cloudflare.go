// Package cloudflare asks Cloudflare's API which zones a token can see.
package cloudflare

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// URL is where the API is.
const URL = "https://api.cloudflare.com/client/v4"

const (
	perPage = 50
	// maxPages is far more than one name can fill, which is once for each account.
	maxPages = 20
	maxBody  = 4 << 20
)

// ErrToken matches the error for a token that Cloudflare does not accept. Any other error says nothing of the token.
var ErrToken = errors.New("the API token was refused")

// Zone is a domain in a Cloudflare account. Anyone can add any domain, which is then "pending".
type Zone struct {
	// ID differs between two accounts' zones of one name.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Type   string `json:"type"`
}

// Client asks the API at BaseURL.
type Client struct {
	BaseURL string
	// Transport may be nil.
	Transport http.RoundTripper
}

type reply struct {
	// Success is nil in anything but the API's own answer.
	Success *bool `json:"success"`
	Errors  []struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"errors"`
	Result     []Zone `json:"result"`
	ResultInfo struct {
		TotalPages int `json:"total_pages"`
	} `json:"result_info"`
}

// Zones returns the zones with exactly that name, whatever their status. No error has the token in it.
func (c Client) Zones(ctx context.Context, token, name string) (zones []Zone, err error) {
	for page := 1; page <= maxPages; page++ {
		answer, err := c.list(ctx, token, url.Values{"name": {name}, "page": {strconv.Itoa(page)}, "per_page": {strconv.Itoa(perPage)}})
		if err != nil {
			return nil, err
		}
		for _, zone := range answer.Result {
			if strings.EqualFold(zone.Name, name) {
				zones = append(zones, zone)
			}
		}
		if len(answer.Result) < perPage && page >= answer.ResultInfo.TotalPages {
			return zones, nil
		}
	}
	return nil, fmt.Errorf("the list of zones named %s does not end", name)
}

func (c Client) list(ctx context.Context, token string, query url.Values) (answer reply, err error) {
	response, err := fetch.API{Transport: c.Transport}.Call(ctx, c.BaseURL+"/zones?"+query.Encode(), token, nil, maxBody)
	status := response.Status
	if status == 0 && err != nil {
		return answer, errors.New(secret.Quote(err.Error(), token))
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
		refused = refused || status == http.StatusBadRequest && isAboutToken(failure.Code)
	}
	why = secret.Quote(why, token)
	if refused {
		return answer, fmt.Errorf("%w: %s", ErrToken, why)
	}
	return answer, errors.New(why)
}

// isAboutToken reports whether a code means a malformed header, an invalid token or a failure to authenticate.
func isAboutToken(code int) bool { return code == 6003 || code == 9109 || code == 10000 }
