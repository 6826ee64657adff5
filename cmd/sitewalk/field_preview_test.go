package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestAPreviewIsComparedInTheFieldsOfBothSites(t *testing.T) {
	shop := func(price int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/html")
			page := fmt.Appendf(nil, `<!doctype html><link rel=canonical href="http://%s/"><h1>Шляпа</h1><i id=%d></i>`, r.Host, price)
			_, _ = w.Write(textutil.ToUTF16(page))
		}
	}
	live, staging := serve(t, shop(10)), serve(t, shop(12))
	succeed(t, "crawl --site live "+live)
	succeed(t, "crawl --site staging "+staging)
	succeed(t, "field add --site live --css price=i@id --css cost=h1")
	succeed(t, "field add --site staging --css canonical=link@href --css cost=i@id")
	out := succeed(t, "changes --site staging --against live --kind field")
	wantText(t, out, "changed price: “10” became “12”", "changed cost: “10” became “12”")
	if strings.Contains(out, "canonical") {
		t.Errorf("the preview's address is taken for a change:\n%s", out)
	}
}
