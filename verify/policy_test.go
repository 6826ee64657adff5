package verify_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/verify"
)

func TestThePolicyIsWhatTheServerSees(t *testing.T) {
	scenario(t, "with the options in force", func(w *world) {
		w.config.Options = sitewalk.Options{
			UserAgent: sitewalk.UserAgent{
				Name: "AcmeBot", Version: "3", URL: "https://acme.test/bot",
			}, Gap: 2500 * time.Millisecond, MaxPages: 4, MaxDepth: sitewalk.NoLimit,
		}
		w.config.OptOutContact = "mailto:bot@acme.test"
		w.serve(Tree(9, 2))
		ask := func(method, path string) *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			w.verifier().PolicyHandler().ServeHTTP(answer, httptest.NewRequestWithContext(w.Context(), method, path, nil))
			return answer
		}
		answer := ask(http.MethodGet, "/.well-known/AcmeBot-crawler.json")
		var policy verify.Policy
		w.must(json.Unmarshal(answer.Body.Bytes(), &policy))
		equal(w.T, "type", answer.Header().Get("Content-Type"), "application/json")
		equal(w.T, "a lifted limit", policy.Limits.MaxDepth, nil)
		equal(w.T, "contact", policy.OptOut.Contact, "mailto:bot@acme.test")
		equal(w.T, "others", []int{
			ask(http.MethodHead, w.verifier().PolicyPath()).Code,
			ask(http.MethodPost, w.verifier().PolicyPath()).Code, ask(http.MethodGet, "/.well-known/x").Code,
		}, []int{200, 405, 404})

		equal(w.T, "pages", w.read().Counts.OK, *policy.Limits.MaxPages)
		w.check(origin, verify.Expectations{})
		w.probe(origin, "GPTBot")
		equal(w.T, "gap", policy.Limits.GapSeconds, 2.5)
		w.wantPace(2500 * time.Millisecond)
		published, seen := map[string]bool{}, map[string]bool{}
		for _, purpose := range policy.UserAgents {
			published[purpose.UserAgent] = true
			if purpose.ProbeUserAgent != "" {
				published[strings.Replace(purpose.ProbeUserAgent, "CRAWLER", "GPTBot", 1)] = true
			}
		}
		for _, request := range w.site.Log() {
			seen[request.Header.Get("User-Agent")] = true
		}
		equal(w.T, "user agents", seen, published)

		w.serve(Routes{"/robots.txt": Text(policy.OptOut.RobotsTxt)}).probe(origin)
		w.wantRequests("/robots.txt")
	})
}
