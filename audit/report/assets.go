package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/words"
)

//go:embed templates styles scripts
var files embed.FS

// templates has one template for each section, and "report", which puts them in order.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number": words.Number, "plural": words.Plural, "quote": quote, "date": date,
	}).ParseFS(files, "templates/*.html"))
})

// assets are the style sheet, the script, and the policy that allows those two and nothing else.
type assets struct {
	Style  template.CSS
	Script template.JS
	Policy string
}

var builtIn = sync.OnceValue(func() assets {
	// Order matters: later styles override earlier ones, and main.js starts the rest.
	style := join("styles", "theme", "base", "overview", "causes", "charts", "structure", "topics", "pages", "sections", "print")
	script := join("scripts", "dom", "data", "causes", "page", "table", "tree", "structure", "lists", "main")
	return assets{
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'",
			hashSource(style), hashSource(script)),
	}
})

func join(folder string, names ...string) string {
	var all strings.Builder
	for _, name := range names {
		matches, _ := fs.Glob(files, folder+"/"+name+".*") // The pattern is valid.
		content, _ := files.ReadFile(matches[0])           // It is built in.
		all.Write(content)
	}
	// A browser hashes the text after it has dropped the carriage returns of a Windows checkout.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
