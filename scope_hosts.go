package sitewalk

import (
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// resolveHosts replaces [Options.Hosts] by a sorted list that has each in its one spelling.
func resolveHosts(o *Options) error {
	if len(o.Hosts) > 0 && o.Profile == ProfileSiteRead {
		return invalidOption("Hosts", "a site read stays on the one host that its owner has proved")
	}
	var hosts []string
	for _, typed := range o.Hosts {
		host, err := urls.NormalizeHost(typed)
		if err != nil {
			return invalidOption("Hosts", "%s", secret.Redact(err.Error()))
		}
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	o.Hosts = slices.Compact(hosts)
	return nil
}

// checkInclude refuses patterns that leave nothing to crawl, because all of them were meant to widen the scope.
func (s *scope) checkInclude() error {
	strays := s.UnreachableIncludes()
	if len(strays) == 0 || len(strays) < s.CountIncludes() {
		return nil
	}
	return invalidOption("Include", "no pattern can match on the site, and %#q only on %s; remove it, crawl that host by itself, "+
		"or add it to Hosts (--host %[2]s)", strays[0].Pattern, strays[0].Host)
}

// warnOfUnreachable tells of the patterns that have no effect.
func (r *run) warnOfUnreachable(ctx context.Context) {
	for _, stray := range r.scope.UnreachableIncludes() {
		r.warnOfStray(ctx, "an Include pattern can match only on another host", stray)
	}
}

func (r *run) warnOfStray(ctx context.Context, message string, stray urls.StrayInclude) {
	r.wiring.Logger.WarnContext(ctx, message+"; to crawl that too, add it to Hosts (--host)",
		"site", r.site, "pattern", stray.Pattern, "host", stray.Host)
}

// warnOfInclude tells of a pattern that, to judge by the homepage's links, was meant to widen the scope.
func (r *run) warnOfInclude(ctx context.Context, home *record.Record) {
	if len(r.options.Include) == 0 {
		return
	}
	links := []string{home.Page.URL}
	for _, target := range home.Outline.Targets {
		if urls.IsWeb(target.URL) {
			links = append(links, target.URL)
		}
	}
	told := r.scope.UnreachableIncludes()
	for _, stray := range r.scope.IncludedOutside(links) {
		if !slices.ContainsFunc(told, func(other urls.StrayInclude) bool { return other.Pattern == stray.Pattern }) {
			r.warnOfStray(ctx, "an Include pattern matches the start page's links only on another host", stray)
		}
	}
}

// roots returns "/" of each of [Options.Hosts]: as it was given, unless only its twin or the other scheme has served pages.
func (f *frontier) roots() []string {
	roots := slices.Clone(f.scope.Roots)
	for i, root := range roots {
		if f.origins[urls.Origin(root)] {
			continue
		}
		for _, origin := range slices.Sorted(maps.Keys(f.origins)) {
			if urls.BareHost(origin) == urls.BareHost(root) {
				roots[i] = origin + "/"
			}
		}
	}
	return roots
}

// drainHosts visits the queue, and then the further hosts from their roots, since no link need lead there.
func (r *run) drainHosts(ctx context.Context) error {
	if err := r.drain(ctx); err != nil || len(r.scope.Roots) == 0 {
		return err
	}
	for _, root := range r.frontier.roots() {
		if r.frontier.inScope(root) && r.frontier.allows(Candidate{URL: root}, nil) {
			r.frontier.add(storage.QueuedURL{URL: root}, "")
		}
	}
	r.write(storage.Batch{})
	return r.drain(ctx)
}

// sitemapOrigins returns those that may have sitemaps of their own: each that has served a page, and each further host.
func (f *frontier) sitemapOrigins() []string {
	origins := slices.Sorted(maps.Keys(f.origins))
	for _, root := range f.roots() {
		origins = append(origins, urls.Origin(root))
	}
	return origins
}
