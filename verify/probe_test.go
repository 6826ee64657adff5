package verify_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/verify"
)

// stranger is a site that nobody has verified.
const stranger = "https://other.test"

var article = "<title>News</title>" + strings.Repeat("word ", 100)

// byAgent answers by the name that the User-Agent starts with, and otherwise with the handler for "".
func byAgent(handlers map[string]http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.UserAgent(), " ")
		if handlers[name] == nil {
			name = ""
		}
		handlers[name](w, r)
	}
}

func (w *world) probe(url string, crawlers ...string) *verify.Compatibility {
	w.Helper()
	result, err := w.verifier().Probe(w.Context(), url, crawlers...)
	w.must(err)
	return result
}

func receptions(result *verify.Compatibility) (lines []string) {
	for _, c := range result.Crawlers {
		lines = append(lines, fmt.Sprint(c.Crawler, " ", c.Robots.Allowed, " ", c.Server.Reception))
	}
	return lines
}

func TestAProbeReportsRobotsTxtAndTheServerApart(t *testing.T) {
	scenario(t, "for each crawler", func(w *world) {
		w.serve(Routes{
			"/robots.txt": Text("User-agent: GPTBot\nUser-agent: CCBot\nUser-agent: Google-Extended\nDisallow: /news"),
			"/news": byAgent(map[string]http.HandlerFunc{
				"": HTML(article), "CCBot": Status(403), "ClaudeBot": HangUp, "Amazonbot": Status(403, "Cf-Mitigated: challenge"),
				"Bytespider": Status(429), "PerplexityBot": Redirect("https://toll.test/"), "YouBot": HTML("<title>News</title>Denied"),
				"Applebot":      HTML(article + "and a nonce"),
				"AI2Bot":        Status(402),
				"DuckAssistBot": HTML(strings.Replace(article, "News", "Maze", 1)),
			}),
		})
		want := []string{
			"GPTBot no served", "CCBot no blocked", "ClaudeBot yes blocked", "Amazonbot yes challenged", "PerplexityBot yes diverted",
			"YouBot yes diverted", "Applebot yes served", "AI2Bot yes blocked",
			"DuckAssistBot yes diverted", "Google-Extended no not_probed",
			"Bytespider yes throttled", "Claude-User yes not_probed",
		}
		var names []string
		for _, line := range want {
			names = append(names, strings.ToLower(strings.Fields(line)[0]))
		}
		result := w.probe(stranger+"/news", append(names, "GPTBot")...)
		equal(w.T, "results", receptions(result), want)
		equal(w.T, "the deciding line", result.Crawlers[0].Robots.Line, sitewalk.RobotsLine{Number: 4, Text: "Disallow: /news"})
		equal(w.T, "the note", strings.Contains(result.Note, "IP addresses"), true)
		equal(w.T, "requests: robots.txt, a plain one, ten probes and two to confirm the hang-up", len(w.site.Log()), 14)
	})
}

func TestAProbeAlwaysSaysWhoSendsIt(t *testing.T) {
	scenario(t, "once for each crawler, though all are turned away", func(w *world) {
		w.config.Options.UserAgent = sitewalk.UserAgent{Name: "Acme", URL: "https://acme.test/bot"}
		w.config.Wiring.SecretHeaders = func(context.Context, string) (http.Header, error) { return http.Header{"X-Key": {"secret"}}, nil }
		w.serve(Routes{
			"/": Redirect("/news"),
			"/news": byAgent(map[string]http.HandlerFunc{
				"Acme": HTML(article, "Set-Cookie: seen=1"), "": Status(403, "Cf-Mitigated: challenge"),
			}),
		})
		result := w.probe(stranger)
		const own = "Acme (compatibility-probe; +https://acme.test/bot)"
		want := map[string]int{"/robots.txt " + own: 1, "/ " + own: 1, "/news " + own: 2}
		for _, name := range verify.ProbeCrawlers() {
			if !strings.HasSuffix(name, "-Extended") {
				want["/news "+name+" (compatibility probe by Acme; +https://acme.test/bot)"] = 1
			}
		}
		got := map[string]int{}
		for _, request := range w.site.Log() {
			got[strings.TrimPrefix(request.URL,
				stranger)+" "+request.Header.Get("User-Agent")+request.Header.Get("X-Key")+request.Header.Get("Cookie")]++
		}
		equal(w.T, "requests", got, want)
		equal(w.T, "what the result says was sent", result.Crawlers[0].Server.UserAgent,
			"Googlebot (compatibility probe by Acme; +https://acme.test/bot)")
		w.wantPace(time.Second)
	})
}

func TestABanIsNotBlamedOnTheNamesAfterIt(t *testing.T) {
	scenario(t, "as a last plain request shows", func(w *world) {
		w.serve(Routes{"/": InTurn(HTML(article), HTML(article), Status(403))})
		equal(w.T, "results", receptions(w.probe(stranger, "Googlebot", "GPTBot", "Bytespider", "CCBot")),
			[]string{"Googlebot yes inconclusive", "GPTBot yes served", "Bytespider yes blocked", "CCBot yes inconclusive"})
	})
}

func TestNoOtherNameIsTriedWhereOursIsRefused(t *testing.T) {
	const robots, home = stranger + "/robots.txt", stranger + "/"
	for name, test := range map[string]struct {
		routes   Routes
		want     string
		requests []string
	}{
		"by robots.txt": {
			Routes{"/robots.txt": Text("User-agent: SitewalkBot\nDisallow: /")}, "GPTBot yes not_probed", []string{robots},
		},
		"by an unreadable one": {Routes{"/robots.txt": Status(503)}, "GPTBot unknown not_probed", []string{robots}},
		"by the server":        {Routes{"/": Status(403)}, "GPTBot yes not_probed", []string{robots, home}},
		"by a redirect away":   {Routes{"/": Redirect(origin)}, "GPTBot yes not_probed", []string{robots, home}},
	} {
		scenario(t, name, func(w *world) {
			result := w.serve(test.routes).probe(stranger, "GPTBot")
			equal(w.T, "results", receptions(result), []string{test.want})
			equal(w.T, "it says why", result.Problem != "" && result.Crawlers[0].Server.Why == result.Problem, true)
			w.wantRequests(test.requests...)
		})
	}
}

func TestAProbeTakesOnlyKnownNamesAndNoCredentials(t *testing.T) {
	scenario(t, "and sends nothing", func(w *world) {
		_, err := w.serve(Routes{}).verifier().Probe(w.Context(), stranger, "GPTBot", "Mozilla")
		wantError(w.T, err, sitewalk.ErrInvalid, `crawler "Mozilla": the names are Googlebot, `)
		_, err = w.verifier().Probe(w.Context(), "https://a:b@other.test/")
		wantError(w.T, err, sitewalk.ErrInvalid, "no credentials")
		w.wantRequests()
	})
}

func TestAFirewallsPageIsNotServed(t *testing.T) {
	for vendor, page := range Interstitials() {
		scenario(t, vendor+" for one crawler", func(w *world) {
			w.serve(Routes{"/": byAgent(map[string]http.HandlerFunc{
				"": HTML(article), "GPTBot": HTML(page), "CCBot": CloudflareBlock(),
			})})
			equal(w.T, "results", receptions(w.probe(stranger, "GPTBot", "CCBot", "ClaudeBot")),
				[]string{"GPTBot yes challenged", "CCBot yes blocked", "ClaudeBot yes served"})
		})
		scenario(t, vendor+" for everyone", func(w *world) {
			result := w.serve(Routes{"/": HTML(page)}).probe(stranger, "GPTBot")
			equal(w.T, "results", receptions(result), []string{"GPTBot yes not_probed"})
			equal(w.T, "it says why", strings.Contains(result.Problem, "bot challenge"), true)
		})
	}
}

func TestAProbeOfRobotsTxtInUTF16(t *testing.T) {
	inUTF16 := func(text string) http.HandlerFunc { return Text(string(textutil.ToUTF16([]byte(text)))) }
	scenario(t, "says only of Google that it finds no rules", func(w *world) {
		w.serve(Routes{"/": HTML(article), "/robots.txt": inUTF16("User-agent: Googlebot\nUser-agent: GPTBot\nDisallow: /")})
		result := w.probe(stranger, "Googlebot", "GPTBot", "CCBot")
		equal(w.T, "results", receptions(result), []string{"Googlebot yes served", "GPTBot unknown served", "CCBot yes served"})
		equal(w.T, "it says why", strings.Contains(result.Crawlers[0].Robots.Why, "UTF-16"), true)
	})
	scenario(t, "obeys it", func(w *world) {
		w.serve(Routes{"/": HTML(article), "/robots.txt": inUTF16("User-agent: *\nDisallow: /")}).probe(stranger)
		w.wantRequests(stranger + "/robots.txt")
	})
}

func TestAPassingFaultIsNoBlock(t *testing.T) {
	page := HTML(article)
	for name, test := range map[string]struct {
		answers  http.HandlerFunc
		want     verify.Reception
		requests int
	}{
		"one 502":            {InTurn(page, Status(502), page), verify.ReceptionServed, 4},
		"one hang-up":        {InTurn(page, HangUp, page), verify.ReceptionServed, 4},
		"an outage":          {InTurn(page, Status(500)), verify.ReceptionInconclusive, 3},
		"a 503 for the name": {InTurn(page, Status(503), page, Status(503)), verify.ReceptionBlocked, 4},
		"a 403":              {InTurn(page, Status(403), page), verify.ReceptionBlocked, 2},
	} {
		scenario(t, name, func(w *world) {
			w.serve(Routes{"/": test.answers})
			equal(w.T, "reception", w.probe(stranger, "GPTBot").Crawlers[0].Server.Reception, test.want)
			equal(w.T, "requests for the page", len(w.site.Log())-1, test.requests)
		})
	}
}
