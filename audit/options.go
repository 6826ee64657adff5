package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
)

// Thresholds are the numbers at which rules fire. One left at zero takes its default, which is given here.
// The method Set(name, value string) error sets one by its JSON name, such as "slow_ms", as a flag or a form would.
//
//	SlowMS                               1,000         the longest wait for a page's first byte
//	HTMLBytes                            2 MiB         the most HTML for a page
//	UncompressedBytes                    1,400         the most HTML to send uncompressed: about one packet
//	ImageBytes, PageBytes                500 KiB, 5 MiB  the most for an image, and for all that a page loads
//	ChainHops, ChainErrorHops            2, 3          the shortest redirect chain that warns, and that is an error
//	DeepClicks, DeepErrorClicks          4, 6          the least depth that warns, and that is an error
//	BuriedScore                          5             the least link score that is not buried
//	NoindexPercent, NoindexPages         80, 10        this share of at least this many pages makes noindex site-wide
//	SnippetCharacters                    50            the least max-snippet that is not small
//	TitleMaxColumns, TitleMinColumns     60, 10        display columns, of which a CJK character takes two
//	DescriptionMaxColumns                160           the same
//	ThinWords, ShellWords                100, 30       the fewest words that are not thin, and not an empty shell
//	MainWords                            300           the fewest words that call for a main landmark
//	UniformURLs, UniformDates            20, 2         this many URLs with at most this many dates make a lastmod uniform
//	LastmodAheadDays, LastmodBehindDays  30, 7         how far a lastmod may be from its page's own date
//	DroppedPercent                       10            the most of its URLs that a sitemap may lose between crawls
//	LCPMS, LCPErrorMS                    2,500, 4,000  a Core Web Vital warns above the first, and is an error above the second
//	INPMS, INPErrorMS                    200, 500
//	CLS, CLSError                        0.1, 0.25
//
// BuriedScore, CLS and CLSError are float64, and the others int.
type Thresholds = engine.Thresholds

// Options shape an audit. They are plain data that survive JSON, and the zero value runs
// every rule with its default thresholds.
type Options struct {
	// Disable lists the rules not to run: IDs, or whole groups as "social.*". One that
	// matches no rule is an error. Default: none.
	Disable    []string   `json:"disable,omitempty"`
	Thresholds Thresholds `json:"thresholds,omitzero"`
}

// resolve returns the options with the defaults filled in.
func (o Options) resolve(rules []Rule) (Options, error) {
	o.Disable = slices.Clone(o.Disable)
	for _, pattern := range o.Disable {
		if !slices.ContainsFunc(rules, func(rule Rule) bool { return matches(pattern, rule.ID) }) {
			return Options{}, fmt.Errorf(`%w rule to disable: %q is neither a rule's ID nor a group such as "social.*"`,
				sitewalk.ErrInvalid, pattern)
		}
	}
	o.Thresholds = engine.WithDefaults(o.Thresholds)
	return o, engine.Validate(o.Thresholds)
}

func (o Options) disables(rule Rule) bool {
	return slices.ContainsFunc(o.Disable, func(pattern string) bool { return matches(pattern, rule.ID) })
}

func matches(pattern, id string) bool {
	group, isGroup := strings.CutSuffix(pattern, ".*")
	return pattern == id || isGroup && strings.HasPrefix(id, group+".")
}
