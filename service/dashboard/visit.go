package dashboard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// visit is one request and its answer.
type visit struct {
	*dashboard
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	query url.Values
	scope Scope
	// siteKey is that of the site that was asked for, once it is known to exist and to be within the scope.
	siteKey string
}

func (v *visit) serve() (err error) {
	if v.origins.Check(v.r) != nil {
		return userError{http.StatusForbidden, "The request came from another website, so nothing was changed."}
	}
	if v.scope, err = v.readScope(); err != nil {
		return err
	}
	// A prefix that was stripped whole leaves the browser one level above where the links count from.
	if asked, _, _ := strings.Cut(v.r.RequestURI, "?"); v.r.URL.Path == "" && lastSegment(asked) != "" {
		return v.redirect("./" + lastSegment(asked) + "/")
	}
	name := lastSegment(v.r.URL.Path)
	route, known := v.routes[name]
	if !known {
		return userError{http.StatusNotFound, "There is no such page."}
	}
	handle, err := v.admit(route)
	if err != nil {
		return err
	}
	if name == "" || name == "add" && !v.query.Has("key") {
		return handle(v, nil)
	}
	s, err := v.site(v.query.Get("key"))
	if err == nil {
		v.siteKey = s.Key
		err = handle(v, s)
	}
	if errors.Is(err, storage.ErrNotFound) && route.again != nil && v.isRepeat() {
		return route.again(v)
	}
	return err
}

// admit returns a route's handler for the request's method, once it has read any form.
func (v *visit) admit(route route) (handler, error) {
	switch method := v.r.Method; {
	case route.get != nil && (method == http.MethodGet || method == http.MethodHead):
		return route.get, nil
	case route.post != nil && method == http.MethodPost:
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, cmp.Or(route.maxBytes, maxFormBytes))
		if v.r.ParseForm() != nil {
			return nil, userError{http.StatusBadRequest, "The form is too large or could not be read."}
		}
		return route.post, nil
	}
	v.w.Header().Set("Allow", route.methods())
	return nil, userError{http.StatusMethodNotAllowed, "This address cannot be opened that way."}
}

// isRepeat reports whether a form came from a page that showed its site. If the site is gone, an earlier click has seen to that.
func (v *visit) isRepeat() bool {
	return v.r.Method == http.MethodPost && v.query.Has("seen") && v.scope.has(v.query.Get("key"))
}

func lastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// field returns what was typed in a form.
func (v *visit) field(name string) string {
	return strings.TrimSpace(textutil.Storable(v.r.PostForm.Get(name)))
}

// count returns a number in the query, or 0 if it is missing or no count.
func (v *visit) count(name string) int {
	n, err := strconv.ParseUint(v.query.Get(name), 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// redirect keeps the address relative, where [http.Redirect] would resolve it against a path without its prefix.
func (v *visit) redirect(address string) error {
	v.w.Header().Set("Location", address)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}
