package redirects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// shownURL returns a resolved URL without its secrets.
func shownURL(url string) string {
	typed, _ := urls.ParseTyped(url) // It has been resolved.
	return new(secret.Set).AddListed(typed.Exact)
}

var escapedByte = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// plainURL returns the spelling by which URLs are compared: normalised, and with only those escapes that change its meaning.
func plainURL(url string) string {
	if normal, err := urls.Normalize(url); err == nil {
		url = normal
	}
	path, query, _ := strings.Cut(url, "?")
	if query == "" {
		return unescapeBut(path, "/?#%")
	}
	return unescapeBut(path, "/?#%") + "?" + unescapeBut(strings.ReplaceAll(query, "+", " "), "&=+#%")
}

func unescapeBut(text, kept string) string {
	return escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
		if plain := urls.Unescape(escape); !strings.Contains(kept, plain) {
			return plain
		}
		return strings.ToUpper(escape)
	})
}

var homepagePath = regexp.MustCompile(`(?i)^/(?:(?:index|default)\.(?:html?|php|aspx?))?$`)

// namesHomepage goes by the whole of the path and query, as "/?p=7" is a page like any other.
func namesHomepage(url string) bool { return homepagePath.MatchString(urls.RequestURI(plainURL(url))) }

// namesTopOf reports whether a URL is the top page of a folder, or of one above it on its host.
func namesTopOf(folder, url string) bool {
	if folder == "" || urls.BareHost(folder) != urls.BareHost(url) {
		return false
	}
	uri := urls.RequestURI(plainURL(url))
	if name := strings.LastIndexByte(uri, '/'); name >= 0 && homepagePath.MatchString(uri[name:]) {
		uri = uri[:name]
	}
	return strings.HasPrefix(urls.RequestURI(plainURL(folder)), uri+"/")
}

// inferHomes gives each pair that has a new URL and no home the folder that all URLs on that host are in, old and new. That may be
// only a section, so it serves to name a wrong target, and never fails a pair.
func inferHomes(pairs []Pair) {
	shared := map[string][]string{}
	for _, pair := range pairs {
		for _, url := range []string{pair.From, pair.To} {
			if url == "" {
				continue
			}
			url = shownURL(url)
			folders := urls.Folders(url)
			if soFar, seen := shared[urls.Origin(url)]; seen {
				folders = slices.DeleteFunc(soFar, func(folder string) bool { return !strings.HasPrefix(url, folder) })
			}
			shared[urls.Origin(url)] = folders
		}
	}
	for i, pair := range pairs {
		if pair.To == "" || pair.Home != "" {
			continue
		}
		if folders := shared[urls.Origin(shownURL(pair.To))]; len(folders) > 0 {
			pairs[i].Home = folders[len(folders)-1]
		}
	}
}

// nearMiss returns a clause that names the small differences between two plain URLs, or "" if they have a large one.
func nearMiss(want, got string) string {
	wantPath, gotPath := strings.TrimSuffix(urls.Path(want), "/"), strings.TrimSuffix(urls.Path(got), "/")
	_, wantQuery, _ := strings.Cut(want, "?")
	_, gotQuery, _ := strings.Cut(got, "?")
	otherQuery := wantQuery != "" && gotQuery != "" && wantQuery != gotQuery
	if urls.BareHost(want) != urls.BareHost(got) || !strings.EqualFold(wantPath, gotPath) || otherQuery {
		return ""
	}
	var differences []string
	note := func(differs bool, name string) {
		if differs {
			differences = append(differences, name)
		}
	}
	note(urls.IsHTTPS(want) && !urls.IsHTTPS(got), "http for https")
	note(!urls.IsHTTPS(want) && urls.IsHTTPS(got), "https for http")
	note(urls.Host(want) != urls.Host(got), "www")
	note(wantPath != gotPath, "letter case")
	note(strings.HasSuffix(urls.Path(want), "/") != strings.HasSuffix(urls.Path(got), "/"), "a trailing slash")
	note(wantQuery != gotQuery, "a query")
	return ", a near miss that differs only by " + textutil.List(differences)
}
