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
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

//go:embed templates styles
var files embed.FS

// Templates returns a new set of the shared templates, to which a caller adds its own.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number": textutil.Number, "plural": textutil.Plural, "quote": Quote, "date": Date, "places": places,
	}).ParseFS(files, "templates/*.html"))
}

// Assets are a page's style sheet and script, and the Content-Security-Policy that allows those two.
type Assets struct {
	Style  template.CSS
	Script template.JS
	Policy string
}

// NewAssets puts a style sheet after the shared ones, and adds a script. The policy ends with the given directives.
func NewAssets(style, script, directives string) Assets {
	style = Join(files, "styles", "theme", "base", "overview", "logo") + style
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

// maxQuoteBytes is how much of one title, message or piece of evidence is shown.
const maxQuoteBytes = 500

// Quote makes text from the site fit to show. It drops the controls that embed, override or
// isolate a direction, since an unmatched one reaches out of the bdi element around it.
func Quote(text string) string {
	if len(text) > maxQuoteBytes {
		text = textutil.Truncate(text, maxQuoteBytes) + "…"
	}
	return strings.Map(func(r rune) rune {
		switch {
		case '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
			return -1
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
}

// Link is a URL as it is shown. Href is empty unless it is a web URL.
type Link struct{ Href, Text string }

// NewLink shortens a URL on home's origin to its path, and spells out its letters beyond ASCII.
func NewLink(home, target string) Link {
	text := urls.Readable(urls.Short(home, target))
	if !urls.IsWeb(target) {
		return Link{Text: Quote(text)}
	}
	return Link{Href: target, Text: Quote(text)}
}

// Date writes the day in UTC.
func Date(t time.Time) string { return t.UTC().Format("2 January 2006") }

// Percent writes a share for an SVG attribute. Anything above nothing is wide enough to see.
func Percent(part, whole int) string {
	if part <= 0 || whole <= 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f%%", min(100, max(3, 100*float64(part)/float64(whole))))
}

// Heading gives a phrase a capital, and no full stop.
func Heading(phrase string) string { return strings.TrimSuffix(Sentence(phrase), ".") }

// Sentence gives a phrase a capital and a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}
