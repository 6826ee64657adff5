package audit

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Options shape an audit. They are plain data that survive JSON, and the zero value runs
// every rule with its default thresholds.
type Options struct {
	// Disable lists the rules not to run: IDs, or whole groups as "social.*". One that
	// matches no rule is an error. Default: none.
	Disable    []string   `json:"disable,omitempty"`
	Thresholds Thresholds `json:"thresholds,omitzero"`
}

// Thresholds are the numbers at which rules fire. One left at zero takes its default.
type Thresholds struct {
	// SlowMS is the longest wait for a page's first byte. Default: 1,000.
	SlowMS int `json:"slow_ms,omitempty"`
	// HTMLBytes is the most HTML for a page. Default: 2 MiB.
	HTMLBytes int `json:"html_bytes,omitempty"`
	// UncompressedBytes is the most HTML to send uncompressed. Default: 1,400, about one packet.
	UncompressedBytes int `json:"uncompressed_bytes,omitempty"`
	// ChainHops is the shortest redirect chain that warns, and ChainErrorHops that is an error. Defaults: 2 and 3.
	ChainHops      int `json:"chain_hops,omitempty"`
	ChainErrorHops int `json:"chain_error_hops,omitempty"`
	// DeepClicks is the least depth that warns, and DeepErrorClicks that is an error. Defaults: 4 and 6.
	DeepClicks      int `json:"deep_clicks,omitempty"`
	DeepErrorClicks int `json:"deep_error_clicks,omitempty"`
	// BuriedScore is the least link score that is not buried. Default: 5.
	BuriedScore float64 `json:"buried_score,omitempty"`
	// NoindexPercent of at least NoindexPages pages make noindex site-wide. Defaults: 80 and 10.
	NoindexPercent int `json:"noindex_percent,omitempty"`
	NoindexPages   int `json:"noindex_pages,omitempty"`
	// SnippetCharacters is the least max-snippet that is not small. Default: 50.
	SnippetCharacters int `json:"snippet_characters,omitempty"`
	// These are display columns, of which a CJK character takes two. Defaults: 60, 10 and 160.
	TitleMaxColumns       int `json:"title_max_columns,omitempty"`
	TitleMinColumns       int `json:"title_min_columns,omitempty"`
	DescriptionMaxColumns int `json:"description_max_columns,omitempty"`
	// ThinWords is the fewest words that are not thin, ShellWords that are not an empty shell, and
	// MainWords that call for a main landmark. Defaults: 100, 30 and 300.
	ThinWords  int `json:"thin_words,omitempty"`
	ShellWords int `json:"shell_words,omitempty"`
	MainWords  int `json:"main_words,omitempty"`
	// UniformURLs that share at most UniformDates make a sitemap's lastmod uniform. Defaults: 20 and 2.
	UniformURLs  int `json:"uniform_urls,omitempty"`
	UniformDates int `json:"uniform_dates,omitempty"`
	// These are how far a lastmod may be from its page's own date. Defaults: 30 and 7.
	LastmodAheadDays  int `json:"lastmod_ahead_days,omitempty"`
	LastmodBehindDays int `json:"lastmod_behind_days,omitempty"`
	// DroppedPercent is the most of its URLs that a sitemap may lose between crawls. Default: 10.
	DroppedPercent int `json:"dropped_percent,omitempty"`
	// A Core Web Vital warns above the first of its two, and is an error above the second.
	// Defaults: 2,500 and 4,000; 200 and 500; 0.1 and 0.25.
	LCPMS      int     `json:"lcp_ms,omitempty"`
	LCPErrorMS int     `json:"lcp_error_ms,omitempty"`
	INPMS      int     `json:"inp_ms,omitempty"`
	INPErrorMS int     `json:"inp_error_ms,omitempty"`
	CLS        float64 `json:"cls,omitempty"`
	CLSError   float64 `json:"cls_error,omitempty"`
}

func defaultThresholds() Thresholds {
	return Thresholds{
		SlowMS: 1000, HTMLBytes: 2 << 20, UncompressedBytes: 1400, ChainHops: 2, ChainErrorHops: 3, DeepClicks: 4, DeepErrorClicks: 6,
		BuriedScore: 5, NoindexPercent: 80, NoindexPages: 10, SnippetCharacters: 50, TitleMaxColumns: 60, TitleMinColumns: 10,
		DescriptionMaxColumns: 160, ThinWords: 100, ShellWords: pagekind.ShellWords, MainWords: 300, UniformURLs: 20, UniformDates: 2,
		LastmodAheadDays: 30, LastmodBehindDays: 7, DroppedPercent: 10,
		LCPMS: 2500, LCPErrorMS: 4000, INPMS: 200, INPErrorMS: 500, CLS: 0.1, CLSError: 0.25,
	}
}

// threshold is one field of Thresholds, an int or a float64.
type threshold struct {
	name  string
	field reflect.Value
}

func (t *Thresholds) list() (list []threshold) {
	for field, value := range reflect.ValueOf(t).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		list = append(list, threshold{name, value})
	}
	return list
}

func (t threshold) value() float64 { return t.field.Convert(reflect.TypeFor[float64]()).Float() }

func (t threshold) String() string {
	if t.field.CanInt() {
		return textutil.Number(int(t.field.Int()))
	}
	return decimal(t.value())
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Set sets the threshold that has a JSON name, as a flag or a form would.
func (t *Thresholds) Set(name, value string) error {
	list := t.list()
	i := slices.IndexFunc(list, func(t threshold) bool { return t.name == name })
	if i < 0 {
		return fmt.Errorf("%w threshold: there is none named %q", sitewalk.ErrInvalid, name)
	}
	number, err := strconv.ParseFloat(value, 64)
	if inRange := number > 0 && number <= math.MaxInt32; err != nil || !inRange {
		return fmt.Errorf("%w threshold %s: %q is not a number above 0 and below 2^31", sitewalk.ErrInvalid, name, value)
	}
	if list[i].field.CanInt() && number != math.Trunc(number) {
		return fmt.Errorf("%w threshold %s: %q is not a whole number", sitewalk.ErrInvalid, name, value)
	}
	list[i].field.Set(reflect.ValueOf(number).Convert(list[i].field.Type()))
	return nil
}

// explain puts the value of each threshold in place of its {name} in a rule's When.
func (t *Thresholds) explain(rule *Rule) {
	if !strings.Contains(rule.When, "{") {
		return
	}
	for _, threshold := range t.list() {
		if before, after, found := strings.Cut(rule.When, "{"+threshold.name+"}"); found {
			rule.When, rule.Thresholds = before+threshold.String()+after, append(rule.Thresholds, threshold.name)
		}
	}
}

// withDefaults is for stored thresholds too, which lack any that a later release has added.
func (t Thresholds) withDefaults() Thresholds {
	defaults := new(defaultThresholds()).list()
	for i, threshold := range t.list() {
		if threshold.value() == 0 {
			threshold.field.Set(defaults[i].field)
		}
	}
	return t
}

// resolve returns the options with the defaults filled in.
func (o Options) resolve(rules []Rule) (Options, error) {
	o.Disable = slices.Clone(o.Disable)
	for _, pattern := range o.Disable {
		if !slices.ContainsFunc(rules, func(rule Rule) bool { return matches(pattern, rule.ID) }) {
			return Options{}, fmt.Errorf(`%w rule to disable: %q is neither a rule's ID nor a group such as "social.*"`, sitewalk.ErrInvalid, pattern)
		}
	}
	o.Thresholds = o.Thresholds.withDefaults()
	for _, threshold := range o.Thresholds.list() {
		if inRange := threshold.value() > 0 && threshold.value() <= math.MaxInt32; !inRange {
			return Options{}, fmt.Errorf("%w threshold %s: %v is not above 0 and below 2^31", sitewalk.ErrInvalid, threshold.name, threshold.value())
		}
	}
	return o, nil
}

func (o Options) disables(id string) bool {
	return slices.ContainsFunc(o.Disable, func(pattern string) bool { return matches(pattern, id) })
}

func matches(pattern, id string) bool {
	group, isGroup := strings.CutSuffix(pattern, ".*")
	return pattern == id || isGroup && strings.HasPrefix(id, group+".")
}
