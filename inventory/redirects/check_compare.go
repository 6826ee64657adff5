package redirects

import (
	"regexp"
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
