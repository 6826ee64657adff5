package dashboard

import (
	"embed"
	"fmt"
	"html/template"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// frameAncestors lets a host show the dashboard in a frame of its own, and nobody else.
const frameAncestors = "frame-ancestors 'self'"

//go:embed templates styles scripts
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().Funcs(template.FuncMap{
		"moment": moment, "relative": relative, "due": due,
	}).ParseFS(files, "templates/*.html"))
})

var assets = sync.OnceValue(func() look.Assets {
	return look.NewAssets(look.Join(files, "styles", "frame", "forms", "lists"), look.Join(files, "scripts", "live"),
		"connect-src 'self'; form-action 'self'; "+frameAncestors)
})

const day = 24 * time.Hour

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

func due(t time.Time) bool { return !t.After(time.Now()) }

// relative writes a time as "3 hours ago" or "in 7 days".
func relative(t time.Time) string {
	until := time.Until(t)
	span, unit, noun := until.Abs(), day, "day"
	switch {
	case span < time.Minute && until > 0:
		return "in a moment"
	case span < time.Minute:
		return "just now"
	case span.Round(time.Minute) < time.Hour:
		unit, noun = time.Minute, "minute"
	case span.Round(time.Hour) < day:
		unit, noun = time.Hour, "hour"
	}
	amount := textutil.Plural(int(span.Round(unit)/unit), noun)
	if until > 0 {
		return "in " + amount
	}
	return amount + " ago"
}

// duration writes how long something took, in two units at most.
func duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case seconds < 1:
		return "under 1 s"
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}
