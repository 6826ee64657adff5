package families

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// randomName matches a segment, a parameter or a value that says "random" in a common language, with at most a word on each side.
var randomName = regexp.MustCompile(`(?i)[/?&=:](?:\pL+[-_])?` +
	`(?:random|surprise|shuffle|lucky|zuf[aä]ll|al[eé]ato|hasard|casuale|willekeurig|losow|slump|случайн|随机|ランダム)` +
	`\pL{0,10}(?:[-_]\pL+)?(?:[/?&=.]|$)`)

// isLottery reports whether a row is a "random page" link: it is named so, and redirects for now to a page that is not.
func isLottery(row *model.Row) bool {
	if !fetch.RedirectsForNow(row.Page) {
		return false
	}
	own, target := urls.Unescape(row.URL[len(urls.Origin(row.URL)):]), urls.Unescape(row.FinalURL)
	name := randomName.FindString(own)
	return name != "" && strings.Trim(name, "/?&=:.") != strings.Trim(randomName.FindString(target), "/?&=:.")
}
