package rules

import (
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// hostHomes has the homepage, and the root of each further host that the crawl was given, by host less "www.".
type hostHomes map[string]string

func findHomes(p *Pass) hostHomes {
	homes := hostHomes{urls.BareHost(p.Home): p.Home}
	for _, root := range urls.NewScope(p.Home, urls.Bounds{Hosts: p.Options.Hosts}).Roots {
		homes[urls.BareHost(root)] = root
	}
	return homes
}

// homeFor returns the first page of a web URL's host, or "" if the crawl was not asked for that host by name.
func homeFor(p *Pass, url string) string { return engine.Shared(p, findHomes)[urls.BareHost(url)] }
