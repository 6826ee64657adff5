package redirects

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Pair is an old URL and what should become of it.
type Pair struct {
	From string `json:"from"`
	// To is where From should lead. If it is empty any live page but the homepage will do, and so will a 410.
	To string `json:"to,omitempty"`
	// Gone says that From should answer 404 or 410. It excludes To.
	Gone bool `json:"gone,omitempty"`
	// Home is the folder that the new site is in, whose top page is a homepage as a host's is. [Pair.Resolve] takes it from
	// the base. Default: for a pair with a To, the folder that all the pairs' URLs on its host are in.
	Home string `json:"home,omitempty"`
}

// ErrNoBase is matched by the error for an old URL that is only a path, when there is no base.
var ErrNoBase = errors.New("a path that names no host")

// Resolve returns the pair with whole URLs. An old path is on base. A new one is on newBase, or else on base, or else on
// the old URL's host. Either base may be empty. A URL without a scheme gets that of a base or of the other URL if the host
// is the same, and otherwise the one that a crawl would try first.
func (p Pair) Resolve(base, newBase string) (Pair, error) {
	if p.Gone && p.To != "" {
		return Pair{}, errors.New("it has a new URL, and is also to be gone")
	}
	from, err := wholeURL(p.From, base, p.To)
	if err != nil {
		return Pair{}, fmt.Errorf("the old URL: %w", err)
	}
	resolved := Pair{From: from, Gone: p.Gone}
	if home := cmp.Or(p.Home, newBase, base); home != "" {
		if resolved.Home, err = homeFolder(home); err != nil {
			return Pair{}, fmt.Errorf("the new site: %w", err)
		}
	}
	if p.To == "" {
		return resolved, nil
	}
	if resolved.To, err = wholeURL(p.To, cmp.Or(newBase, base, urls.Origin(from)), from); err != nil {
		return Pair{}, fmt.Errorf("the new URL: %w", err)
	}
	return resolved, nil
}

// homeFolder returns the folder that a person means by a site's URL, or "" for a host's root.
func homeFolder(site string) (string, error) {
	typed, err := urls.ParseTyped(site)
	if err != nil || urls.Path(typed.URL) == "/" {
		return "", err
	}
	return urls.Origin(typed.URL) + strings.TrimSuffix(urls.Path(typed.URL), "/") + "/", nil
}

// wholeURL completes what a person wrote. It keeps credentials and tracking parameters, which a server may go by.
func wholeURL(written, base, other string) (string, error) {
	written = strings.TrimSpace(written)
	if rest, ok := strings.CutPrefix(written, "//"); ok && urls.StartsWithHost(rest) {
		written = rest
	}
	if written != "" && !strings.Contains(strings.Split(written, "/")[0], ":") && !urls.StartsWithHost(written) {
		return onBase(written, base)
	}
	typed, err := urls.ParseTyped(written)
	if err != nil {
		return "", err
	}
	if typed.Guessed {
		for _, hint := range []string{base, other} {
			if known, err := urls.ParseTyped(hint); err == nil && !known.Guessed && urls.Host(known.URL) == urls.Host(typed.URL) {
				typed.Exact = urls.Origin(known.URL) + urls.RequestURI(typed.Exact)
				break
			}
		}
	}
	return withCredentials(typed), nil
}

// onBase puts a path on the base's host, and in its folder too unless the path starts with a slash.
func onBase(path, base string) (string, error) {
	if err := urls.CheckScheme(path); err != nil {
		return "", err
	}
	if base == "" {
		return "", fmt.Errorf("%q is %w", secret.Redact(path), ErrNoBase)
	}
	root, err := urls.ParseTyped(base)
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(path, "/") {
		path = strings.TrimSuffix(urls.Path(root.URL), "/") + "/" + path
	}
	typed, err := urls.ParseTyped(urls.Origin(root.URL) + path)
	if err != nil {
		return "", err
	}
	typed.User = root.User
	return withCredentials(typed), nil
}

func withCredentials(typed urls.Typed) string {
	if typed.User == nil {
		return typed.Exact
	}
	return strings.Replace(typed.Exact, "://", "://"+typed.User.String()+"@", 1)
}
