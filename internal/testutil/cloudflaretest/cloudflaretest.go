// Package cloudflaretest stands in for Cloudflare's list of zones, with the replies that it documents.
package cloudflaretest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// Zone is a domain in an account, as the API writes it.
type Zone struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Type   string `json:"type"`
}

// Accounts has the zones that each API token can see. It serves any path that ends in "/zones".
type Accounts map[string][]Zone

// Active returns a zone whose name servers are Cloudflare's.
func Active(name string) Zone {
	return Zone{ID: "zone-" + name, Name: name, Status: "active", Type: "full"}
}

// Failure answers as the API does when it refuses.
func Failure(status, code int, message string) http.HandlerFunc {
	body := fmt.Sprintf(`{"success":false,"errors":[{"code":%d,"message":%q}],"messages":[],"result":null}`, code, message)
	return testsite.Respond(status, body, "Content-Type: application/json")
}

func (a Accounts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	zones, known := a[token]
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	perPage, _ := strconv.Atoi(query.Get("per_page"))
	switch {
	case r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/zones"):
		Failure(http.StatusNotFound, 7003, "Could not route")(w, r)
	case !isBearer:
		Failure(http.StatusBadRequest, 6003, "Invalid request headers")(w, r)
	case !known:
		Failure(http.StatusForbidden, 9109, "Invalid access token")(w, r)
	case page < 1 || perPage < 5 || perPage > 50:
		Failure(http.StatusBadRequest, 1001, "Invalid paging")(w, r)
	default:
		var named []Zone
		for _, zone := range zones {
			if zone.Name == query.Get("name") && (!query.Has("status") || zone.Status == query.Get("status")) {
				named = append(named, zone)
			}
		}
		part := append([]Zone{}, named[min((page-1)*perPage, len(named)):min(page*perPage, len(named))]...)
		result, _ := json.Marshal(part) // Zones are plain data.
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"success":true,"errors":[],"messages":[],"result":%s,`+
			`"result_info":{"page":%d,"per_page":%d,"count":%d,"total_count":%d,"total_pages":%d}}`,
			result, page, perPage, len(part), len(named), (len(named)+perPage-1)/perPage)
	}
}
