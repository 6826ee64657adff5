package redirects

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// The rules for nginx and Apache match the request as it was sent. Their decoded paths confuse /a%2Fb with /a/b, and change as
// the server looks for an index file, which would make a loop of a redirect from /a/index.html to /a/.

// maxArgument leaves room for a rule's own text in the 4,096 bytes that nginx reads at once. Apache takes twice that.
const maxArgument = 3700

const tooLong = "it is too long for the server"

const nginxPreamble = "# Include this file in the server block of the old URLs' host.\n"

var (
	// plainPath is one that decoding leaves alone, and that names no script.
	plainPath = regexp.MustCompile(`^(?:/[\w-]+)+(?:/|\.html?)?$`)
	indexFile = regexp.MustCompile(`/(?:index|default)\.html?$`)
)

func nginxRule(r rule) (lines []string, fault string) {
	uri := urls.RequestURI(r.From)
	pattern := requestPattern(uri)
	// nginx has no escape for a dollar sign.
	target := strings.NewReplacer("$", "%24", `\`, `\\`, `"`, `\"`).Replace(r.target())
	if max(len(pattern), len(target)) > maxArgument {
		return nil, tooLong
	}
	if r.passesQuery() {
		target += "$is_args$args"
	}
	action := `{ return 301 "` + target + `"; }`
	end := `(?:\?|$)`
	if r.Exact {
		end = "$"
	}
	switch {
	case r.host != "":
		return []string{
			`set $sitewalk_url "$host$request_uri";`,
			fmt.Sprintf(`if ($sitewalk_url ~ "^%s%s%s") %s`, hostPattern(r.host), pattern, end, action),
		}, ""
	// Locations are looked up, where conditions are tried one by one. nginx keeps a location's length in one byte.
	case !r.Exact && plainPath.MatchString(uri) && !indexFile.MatchString(uri) && len(uri) <= 255:
		return []string{fmt.Sprintf("location = %s %s", uri, action)}, ""
	}
	return []string{fmt.Sprintf(`if ($request_uri ~ "^%s%s") %s`, pattern, end, action)}, ""
}

func hostPattern(host string) string {
	if strings.Contains(host, ":") {
		return verbatimPattern("[" + host + "]")
	}
	return `(?:www\.)?` + verbatimPattern(host)
}

const apachePreamble = "# Put this before other rewrite rules, in the old URLs' virtual host or top .htaccess file.\nRewriteEngine On\n"

func apacheRule(r rule) (lines []string, fault string) {
	pattern := requestPattern(urls.RequestURI(r.From))
	target := strings.NewReplacer(`\`, `\\`, "$", `\$`, "%", `\%`, "{", `\{`).Replace(r.target())
	if max(len(pattern), len(target)) > maxArgument {
		return nil, tooLong
	}
	end, flags := `[?\s]`, "R=301,L,NE"
	if r.Exact {
		end = `\s`
	}
	if !r.passesQuery() {
		flags += ",QSD"
	}
	if r.host != "" {
		lines = append(lines, fmt.Sprintf(`RewriteCond %%{HTTP_HOST} ^%s(?::\d+)?$ [NC]`, hostPattern(r.host)))
	}
	return append(lines,
		fmt.Sprintf(`RewriteCond %%{THE_REQUEST} ^\S+\s%s%s`, pattern, end),
		fmt.Sprintf("RewriteRule ^ %s [%s]", target, flags)), ""
}

const staticPreamble = "# Put this at the top of the _redirects file of the old URLs' site.\n"

func staticRule(r rule) (lines []string, fault string) {
	bare := func(url string) string { return strings.TrimSuffix(addressOf(urls.Origin(url)+urls.Path(url)), "/") }
	switch {
	case bare(r.From) == bare(r.To):
		return nil, "a static host would take its target for the same URL"
	case r.Exact && !r.hasQuery():
		return nil, "it would also match the live pages that have this path and a query"
	}
	path, query, _ := strings.Cut(urls.RequestURI(r.From), "?")
	fields, status := []string{staticText(path)}, "301"
	if r.host != "" || strings.HasPrefix(path, "//") {
		fields[0] = urls.Origin(r.From) + fields[0]
	}
	if r.hasQuery() {
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(pair, "="); name == "" || value == "" || name[0] == '/' {
				return nil, "its query is not made of names and values"
			}
			fields = append(fields, staticText(pair))
		}
		status = "301!" // The path alone is often a file, which would win.
	}
	target := staticText(urls.RequestURI(r.To))
	if r.target() == r.To {
		target = urls.Origin(r.To) + target
	}
	return []string{strings.Join(append(fields, target, status), " ")}, ""
}

// staticText escapes what a _redirects file would read as a placeholder or a wildcard.
func staticText(text string) string {
	return urls.Escape(text, func(c byte) bool { return c == ':' || c == '*' })
}
