package preview

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Wire returns the wiring for a crawl or a check of the preview that starts at a URL. Where the preview names the live
// address, the crawl reads its own copy. The live host is not requested, unless the two share it.
func (l Live) Wire(wiring sitewalk.Wiring, startURL string) (sitewalk.Wiring, error) {
	start, err := urls.ParseTyped(startURL)
	if err != nil {
		return wiring, fmt.Errorf("%w start URL: %w", sitewalk.ErrInvalid, err)
	}
	target, err := l.target(&storage.Crawl{StartURL: start.URL, Home: start.URL})
	if err != nil {
		return wiring, err
	}
	var moveByHome sync.Map // Only the crawl shows where its start leads.
	wiring.OwnCopy = func(home, url string) string {
		m, found := moveByHome.Load(home)
		if !found {
			crawl := &storage.Crawl{StartURL: start.URL, Home: home}
			to, _ := l.target(crawl) // Its errors are those of l alone.
			m, _ = moveByHome.LoadOrStore(home, newMove(baseOf(crawl), to))
		}
		return m.(*move).source(url)
	}
	if host := urls.BareHost(target); host != urls.BareHost(start.URL) {
		wiring.Authorize = sparing(host, wiring.Authorize)
	}
	return wiring, nil
}

type authorizer = func(ctx context.Context, site, url string) error

func sparing(host string, authorize authorizer) authorizer {
	return func(ctx context.Context, site, url string) error {
		switch {
		case urls.BareHost(url) == host:
			return errors.New("it is on the live site")
		case authorize == nil:
			return nil
		}
		return authorize(ctx, site, url)
	}
}
