package engine

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Thresholds is audit.Thresholds.
type Thresholds struct {
	SlowMS                int     `json:"slow_ms,omitempty"`
	HTMLBytes             int     `json:"html_bytes,omitempty"`
	UncompressedBytes     int     `json:"uncompressed_bytes,omitempty"`
	ImageBytes            int     `json:"image_bytes,omitempty"`
	PageBytes             int     `json:"page_bytes,omitempty"`
	ChainHops             int     `json:"chain_hops,omitempty"`
	ChainErrorHops        int     `json:"chain_error_hops,omitempty"`
	DeepClicks            int     `json:"deep_clicks,omitempty"`
	DeepErrorClicks       int     `json:"deep_error_clicks,omitempty"`
	BuriedScore           float64 `json:"buried_score,omitempty"`
	NoindexPercent        int     `json:"noindex_percent,omitempty"`
	NoindexPages          int     `json:"noindex_pages,omitempty"`
	SnippetCharacters     int     `json:"snippet_characters,omitempty"`
	TitleMaxColumns       int     `json:"title_max_columns,omitempty"`
	TitleMinColumns       int     `json:"title_min_columns,omitempty"`
	DescriptionMaxColumns int     `json:"description_max_columns,omitempty"`
	ThinWords             int     `json:"thin_words,omitempty"`
	ShellWords            int     `json:"shell_words,omitempty"`
	MainWords             int     `json:"main_words,omitempty"`
	UniformURLs           int     `json:"uniform_urls,omitempty"`
	UniformDates          int     `json:"uniform_dates,omitempty"`
	LastmodAheadDays      int     `json:"lastmod_ahead_days,omitempty"`
	LastmodBehindDays     int     `json:"lastmod_behind_days,omitempty"`
	DroppedPercent        int     `json:"dropped_percent,omitempty"`
	LCPMS                 int     `json:"lcp_ms,omitempty"`
	LCPErrorMS            int     `json:"lcp_error_ms,omitempty"`
	INPMS                 int     `json:"inp_ms,omitempty"`
	INPErrorMS            int     `json:"inp_error_ms,omitempty"`
	CLS                   float64 `json:"cls,omitempty"`
	CLSError              float64 `json:"cls_error,omitempty"`
}

func defaultThresholds() Thresholds {
	return Thresholds{
		SlowMS: 1000, HTMLBytes: 2 << 20, UncompressedBytes: 1400, ChainHops: 2, ChainErrorHops: 3, DeepClicks: 4, DeepErrorClicks: 6,
		BuriedScore: 5, NoindexPercent: 80, NoindexPages: 10, SnippetCharacters: 50, TitleMaxColumns: 60, TitleMinColumns: 10,
		DescriptionMaxColumns: 160, ThinWords: 100, ShellWords: pagekind.ShellWords, MainWords: 300, UniformURLs: 20, UniformDates: 2,
		LastmodAheadDays: 30, LastmodBehindDays: 7, DroppedPercent: 10, ImageBytes: 500 << 10, PageBytes: 5 << 20,
		LCPMS: 2500, LCPErrorMS: 4000, INPMS: 200, INPErrorMS: 500, CLS: 0.1, CLSError: 0.25,
	}
}

// fields yields each threshold's JSON name and its field, which is an int or a float64.
func (t *Thresholds) fields() iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, value := range reflect.ValueOf(t).Elem().Fields() {
			if !yield(strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"), value) {
				return
			}
		}
	}
}

func number(field reflect.Value) float64 { return field.Convert(reflect.TypeFor[float64]()).Float() }

func inRange(value float64) bool { return value > 0 && value <= math.MaxInt32 }

// Set sets the threshold that has a JSON name, as a flag or a form would.
func (t *Thresholds) Set(name, value string) error {
	field, known := maps.Collect(t.fields())[name]
	parsed, err := strconv.ParseFloat(value, 64)
	switch {
	case !known:
		return fmt.Errorf("%w threshold: there is none named %q", sitewalk.ErrInvalid, name)
	case err != nil || !inRange(parsed):
		return fmt.Errorf("%w threshold %s: %q is not a number above 0 and below 2^31", sitewalk.ErrInvalid, name, value)
	case field.CanInt() && parsed != math.Trunc(parsed):
		return fmt.Errorf("%w threshold %s: %q is not a whole number", sitewalk.ErrInvalid, name, value)
	}
	field.Set(reflect.ValueOf(parsed).Convert(field.Type()))
	return nil
}

// WithDefaults fills in those that are zero. Stored thresholds need it too, as they lack any that a later release added.
func WithDefaults(t Thresholds) Thresholds {
	defaults := maps.Collect(new(defaultThresholds()).fields())
	for name, field := range t.fields() {
		if number(field) == 0 {
			field.Set(defaults[name])
		}
	}
	return t
}

// Validate returns the error of the first threshold that is out of range.
func Validate(t Thresholds) error {
	for name, field := range t.fields() {
		if !inRange(number(field)) {
			return fmt.Errorf("%w threshold %s: %v is not above 0 and below 2^31", sitewalk.ErrInvalid, name, number(field))
		}
	}
	return nil
}

// Changed returns the JSON names of the thresholds that differ.
func Changed(a, b Thresholds) map[string]bool {
	changed := map[string]bool{}
	others := maps.Collect(b.fields())
	for name, field := range a.fields() {
		changed[name] = !field.Equal(others[name])
	}
	return changed
}

// Explain puts each threshold's default in place of its {name} in a rule's When, and lists the name in its Thresholds.
func Explain(rule *Rule) {
	if !strings.Contains(rule.When, "{") {
		return
	}
	for name, field := range new(defaultThresholds()).fields() {
		if before, after, found := strings.Cut(rule.When, "{"+name+"}"); found {
			value := phrase.Decimal(number(field))
			if field.CanInt() {
				value = textutil.Number(int(field.Int()))
			}
			rule.When = before + value + after
			rule.Thresholds = append(rule.Thresholds, name)
		}
	}
}
