// Package look holds the styles, templates and wording that the report and the dashboard share.
package look

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

//go:embed templates styles
var files embed.FS

// Templates returns a new set of the shared templates, to which a caller adds its own.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number": textutil.Number, "plural": textutil.Plural, "quote": Quote, "date": Date,
	}).ParseFS(files, "templates/*.html"))
}

// Assets are a page's style sheet and script, and the Content-Security-Policy that allows those two.
type Assets struct {
	Style  template.CSS
	Script template.JS
	Policy string
}

// NewAssets puts a style sheet after the shared ones. The policy ends with the given directives.
func NewAssets(style, script, directives string) Assets {
	style = Join(files, "styles", "theme", "base", "overview") + style
	return Assets{
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; %s",
			HashSource(style), HashSource(script), directives),
	}
}

// Join returns the text of built-in files, which are named without their extensions.
func Join(from embed.FS, folder string, names ...string) string {
	var all strings.Builder
	for _, name := range names {
		matches, _ := fs.Glob(from, folder+"/"+name+".*") // The pattern is valid.
		content, _ := from.ReadFile(matches[0])           // It is built in.
		all.Write(content)
	}
	// A browser hashes the text after it has dropped the carriage returns of a Windows checkout.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

// HashSource names an inline style sheet or script in a policy.
func HashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Tone is a class in the style sheet, which gives a colour and an icon. Severities are tones too.
type Tone string

// The tones.
const (
	Error   Tone = "error"
	Warning Tone = "warning"
	Notice  Tone = "notice"
	Good    Tone = "good"
	Unknown Tone = "unknown"
	Plain   Tone = "plain"
	Off     Tone = "off"
)
