package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
)

// frame is what surrounds every page's content.
type frame struct {
	Title string
	// Site is set on the pages about one, and Tab is then the route that its menu marks.
	Site *site
	Tab  string
	// Refresh is true while what the page shows is changing. A browser without JavaScript then reloads a site's page again and again.
	Refresh bool
	// Still keeps a page that is dear to make from being fetched again as its site changes. The others get a Watch.
	Still  bool
	Watch  *watch
	Notice string
}

// page is a frame with the content that one template takes.
type page interface{ framed() *frame }

func (f *frame) framed() *frame { return f }

func (*frame) Assets() look.Assets { return assets() }

func (v *visit) render(status int, name string, p page) error {
	p.framed().Notice = outcome(v.query.Get("done")).notice()
	p.framed().Watch = v.watchOf(p, status)
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name, p); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // If the browser has left, there is nobody to tell.
	return nil
}

// frameAncestors lets a host show the dashboard in a frame of its own, and nobody else.
const frameAncestors = "frame-ancestors 'self'"

//go:embed templates styles scripts
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().Funcs(template.FuncMap{
		"moment": when.Moment, "relative": when.Relative, "due": when.Due,
	}).ParseFS(files, "templates/*.html"))
})

var assets = sync.OnceValue(func() look.Assets {
	style := look.Join(files, "styles", "frame", "forms", "lists", "explore", "crawls", "settings")
	script := look.Join(files, "scripts", "merge", "live")
	return look.NewAssets(style, script, "connect-src 'self'; form-action 'self'; "+frameAncestors)
})
