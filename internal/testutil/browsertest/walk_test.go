package browsertest

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// addressesOnPage lists where the page's links lead, and its forms that only ask, once a word is typed in them.
const addressesOnPage = `[
	...[...document.querySelectorAll("a[href]")].map((link) => link.href),
	...[...document.forms].filter((form) => form.method === "get" && form.hasAttribute("action")).map((form) => {
		const address = new URL(form.getAttribute("action"), location.href), fields = new FormData(form);
		if (fields.get("q") === "") fields.set("q", "bike");
		address.search = new URLSearchParams(fields);
		return address;
	}),
].join("\n")`

// screen is an answer of the dashboard. The tab shows it, unless it is a download.
type screen struct {
	address, body string
	shown         bool
}

// walk follows a dashboard's links from its root, and visits one address for each site, route and set of parameters.
func walk(b Tab, root string, visit func(screen)) (routes map[string]bool) {
	b.t.Helper()
	routes, seen := map[string]bool{}, map[string]bool{}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		address, _, _ := strings.Cut(queue[0], "#")
		rest, within := strings.CutPrefix(address, root)
		route, query, _ := strings.Cut(rest, "?")
		values, _ := url.ParseQuery(query)
		kind := strings.Join(append(slices.Sorted(maps.Keys(values)), route, values.Get("key")), " ")
		if !within || seen[kind] {
			continue
		}
		seen[kind], routes[route] = true, true
		status, header, body := download(b.t, address)
		if status != http.StatusOK {
			b.t.Errorf("%s answered %d", address, status)
			continue
		}
		shown := strings.HasPrefix(header.Get("Content-Type"), "text/html") && header.Get("Content-Disposition") == ""
		if shown {
			b.Do(chromedp.Navigate(address))
			b.Run(`document.querySelectorAll("details").forEach((fold) => { fold.open = true })`)
			queue = append(queue, strings.Split(b.Value(addressesOnPage), "\n")...)
		}
		visit(screen{address, body, shown})
	}
	return routes
}

func download(t *testing.T, address string) (status int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, response.Header, string(content)
}

// faintText is the first visible text with less contrast than WCAG's 4.5 to 1, or false.
const faintText = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const luminance = (colours) => {
		for (const colour of ["white", ...colours]) {
			canvas.fillStyle = colour;
			canvas.fillRect(0, 0, 1, 1);
		}
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const grounds = (element) => element ? [...grounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];
	return [...document.querySelectorAll("body *:not(svg *)")].find((element) => {
		const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
		if (!hasText || !element.checkVisibility() || element.closest(":disabled, .unseen")) return false;
		const ground = grounds(element), ratio = luminance([...ground, getComputedStyle(element).color]) / luminance(ground);
		return Math.max(ratio, 1 / ratio) < 4.5;
	})?.outerHTML.slice(0, 200) ?? false;
})()`

func everyPageFitsAPhone(browser context.Context, t *testing.T) {
	key := strings.Repeat("long", 20) + ".example"
	var closed atomic.Bool
	svc := serveRoutes(t, testsite.Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		if closed.Load() {
			testsite.HTML("<title>"+key+"</title>Back soon.")(w, r)
		} else {
			demo.Handler().ServeHTTP(w, r)
		}
	}})
	_, err := svc.Add(t.Context(), key, home, service.Settings{})
	must(t, err)
	for crawl := 1; crawl <= 3; crawl++ { // Two make a trend, and the third is suspect.
		closed.Store(crawl == 3)
		crawlNow(t, svc, key)
	}
	// The second site is crawled as the command does it, without the service.
	(&fixture{t: t, store: svc.Store()}).recrawled(demoSite(), sitewalk.Options{Exclude: []string{key}})
	b, root := openDashboard(browser, t, svc, narrowPhone)
	b.Do(chromedp.Navigate(root + "fix?key=" + key + "&crawl=1&id=link.broken"))
	b.Press("[name=note]", key)
	activate(b, "#open")
	b.Await(shown("main", key))

	routes := walk(b, root, func(s screen) {
		if !s.shown {
			return
		}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			must(t, err)
			if b.Value(`document.documentElement.scrollWidth > document.documentElement.clientWidth`) != "false" {
				t.Errorf("%s is wider than a phone", s.address)
			}
			if faint := b.Value(faintText); faint != "false" {
				t.Errorf("%s has faint text when %s: %s", s.address, scheme, faint)
			}
		}
	})
	b.Run(`document.querySelector("h1").style.color = "var(--night)"; document.querySelector("h1").append("unreadable")`)
	b.Expect(`String(`+faintText+`).includes("unreadable")`, "true")
	const settings = "settings address exclusions segments fields alerts ownership brand remove"
	for route := range strings.FieldsSeq("add site findings page checks crawls accept report fixes fix search " + settings) {
		if !routes[route] {
			t.Errorf("no link leads to %s", route)
		}
	}
}

// serveRoutes returns a service to which every host answers with some routes.
func serveRoutes(t *testing.T, routes testsite.Routes) *service.Service {
	t.Helper()
	svc, err := service.New(memory.New(), service.Config{Wiring: sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}})
	must(t, err)
	return svc
}

func crawlNow(t *testing.T, svc *service.Service, key string) {
	t.Helper()
	_, err := svc.Start(t.Context(), key)
	must(t, err)
	work(t, svc)
}
