package check

import (
	"context"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Refreshes makes a redirect of a page that sends its visitors on. The hop keeps the page's status.
func (a *Answer) Refreshes(to string) { a.location = &urls.Target{URL: to} }

// Trace follows links through their redirects outside any crawl, and yields their results in order. Each is requested
// in its exact form. An error is the last item.
func Trace(ctx context.Context, client Client, perHost int, links []urls.Target) iter.Seq2[storage.CheckResult, error] {
	return func(yield func(storage.CheckResult, error) bool) {
		tasks := make([]*task, len(links))
		for i, link := range links {
			tasks[i] = &task{chain: NewChain(link.URL, storage.RoleLink)}
			tasks[i].chain.hop.Exact = link.Exact
		}
		ended := make(chan *task, len(tasks))
		s := &scheduler{
			client: client, ended: ended, site: lane{free: maxOutsideHosts, perHost: perHost},
			onSite: func(string) bool { return true }, recorded: func(Hop) *Answer { return nil },
		}
		ctx, stop := context.WithCancel(ctx)
		var err error
		go func() {
			defer close(ended)
			err = recovering(func() error { return s.run(ctx, tasks) })
		}()
		defer func() {
			stop()
			for range ended {
				continue // It is closed once no request is left.
			}
		}()
		next, early := 0, map[*task]bool{}
		for t := range ended {
			early[t] = true
			for ; next < len(tasks) && early[tasks[next]]; next++ {
				delete(early, tasks[next])
				if !yield(*tasks[next].result, nil) {
					return
				}
				tasks[next].result = nil
			}
		}
		if next < len(tasks) {
			yield(storage.CheckResult{}, err)
		}
	}
}
