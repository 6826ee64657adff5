package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// tangled returns a random site of pages, redirects, cookie gates and missing pages.
func tangled(random *rand.Rand) Routes {
	paths := Paths(40)
	some := func(n int) (targets []string) {
		for range n {
			targets = append(targets, paths[random.IntN(len(paths))])
		}
		return targets
	}
	routes := Routes{"/": Links(some(5)...), "/sitemap.xml": Sitemap(some(6)...), "/robots.txt": Text("User-agent: *\nDisallow: /p7")}
	for _, path := range paths {
		switch page := Links(some(3)...); random.IntN(14) {
		case 0, 1:
			routes[path] = Redirect(some(1)[0])
		case 2:
			routes[path] = Status(302, "Location: "+some(1)[0], "Set-Cookie: lang=de")
		case 3:
			routes[path] = needing("seen", page, Status(302, "Location: "+path, "Set-Cookie: seen=1"))
		case 4:
			routes[path] = needing("lang", Status(http.StatusGone), page)
		case 6:
			routes[path] = needing("lang", page, Status(http.StatusForbidden))
		case 7:
			routes[path] = needing("ok", page, Status(302, "Location: "+path+"?check", "Set-Cookie: ok=1"))
			routes[path+"?check"] = needing("ok", Redirect(path), Redirect(some(1)[0]))
		case 8:
			routes[path], routes[path+";jsessionid=1"] = Redirect(path+";jsessionid=1"), page
		case 5: // It is missing.
		default:
			routes[path] = page
		}
	}
	return routes
}

func TestAResultDependsOnNeitherTimingNorInterruptions(t *testing.T) {
	for seed := range uint64(40) {
		scenario(t, fmt.Sprint("site ", seed), func(w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			routes := tangled(random)
			w.options = sitewalk.Options{
				MaxPages: 8 + random.IntN(20), MaxDepth: 2 + random.IntN(4), MaxRedirects: 2 + random.IntN(4),
				Order: []sitewalk.Order{sitewalk.OrderLinksFirst, sitewalk.OrderSitemapsFirst}[seed%2],
			}
			want := w.serve(routes).undisturbed()
			for _, slice := range []time.Duration{time.Hour, 700 * ms} {
				slow := Routes{}
				for _, path := range slices.Sorted(maps.Keys(routes)) {
					slow[path] = Slow(time.Duration(random.IntN(600))*ms, routes[path])
				}
				w.serve(slow).store = memory.New()
				for tries := 1; ; tries++ {
					ctx, cancel := context.WithTimeout(w.Context(), slice*time.Duration(tries)) // In the end, long enough for any chain.
					crawl, err := w.crawler().Crawl(ctx, origin)
					cancel()
					if errors.Is(err, context.DeadlineExceeded) && tries < 50 {
						continue
					}
					w.must(err)
					equal(w.T, fmt.Sprint("pages after ", tries, " tries"), w.lasting(crawl), want)
					break
				}
			}
		})
	}
}
