package report

import (
	"embed"
	"html/template"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
)

//go:embed templates styles scripts
var files embed.FS

// templates has one template for each section, and "report", which puts them in order.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().ParseFS(files, "templates/*.html"))
})

var builtIn = sync.OnceValue(func() look.Assets {
	// Order matters: later styles override earlier ones, and main.js starts the rest.
	return look.NewAssets(
		look.Join(files, "styles", "causes", "charts", "structure", "topics", "pages", "sections", "print"),
		look.Join(files, "scripts", "dom", "data", "causes", "page", "table", "tree", "structure", "lists", "main"),
		"form-action 'none'")
})
