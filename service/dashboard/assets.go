package dashboard

import (
	"embed"
	"html/template"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
)

// framing lets a host show the dashboard in a frame of its own, and nobody else.
const framing = "frame-ancestors 'self'"

//go:embed templates styles scripts
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().Funcs(template.FuncMap{
		"moment": moment, "relative": relative, "due": due,
	}).ParseFS(files, "templates/*.html"))
})

var assets = sync.OnceValue(func() look.Assets {
	return look.NewAssets(look.Join(files, "styles", "frame", "forms", "lists"), look.Join(files, "scripts", "live"),
		"connect-src 'self'; form-action 'self'; "+framing)
})
