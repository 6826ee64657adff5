package extract

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/selector"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Field is a value to take from each page.
type Field struct {
	// Name is up to 60 letters, digits, spaces and "_-.:", and starts with a letter or a digit. It cannot be "url".
	// Names that differ only in case are the same.
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Expr is an expression of that kind, of up to 2,000 bytes.
	Expr string `json:"expr"`
	// All takes every match, as a list. Default: the first.
	All bool `json:"all,omitempty"`
}

// Kind is the language of a field's expression.
type Kind string

// The kinds of expression.
const (
	// CSS gives the text of the elements that a selector matches. It may end in ::attr(NAME) or @NAME, ::text, ::html or ::outer-html.
	CSS Kind = "css"
	// XPath gives the text of nodes, or a string, a number or a boolean.
	XPath Kind = "xpath"
	// Regex is sought in the source, and gives its first group that took part, or else the whole match.
	Regex Kind = "regex"
	// JSONLD is a type and a path of properties, such as "Product.offers.price". The type may be left out.
	JSONLD Kind = "jsonld"
)

const (
	maxFields    = 100
	maxExprBytes = 2000
)

var fieldName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN _.:-]{0,59}$`)

// Check returns an error that matches [sitewalk.ErrInvalid] and names the field, if any is wrong or two have one name.
func Check(fields ...Field) error {
	_, err := compile(fields)
	return err
}

func indexOf(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(field Field) bool { return strings.EqualFold(field.Name, name) })
}

// extractor is some fields, each with its selector.
type extractor struct {
	fields    []Field
	selectors []selector.Selector
}

func compile(fields []Field) (*extractor, error) {
	if len(fields) > maxFields {
		return nil, fmt.Errorf("%w fields: there can be %d, not %d", sitewalk.ErrInvalid, maxFields, len(fields))
	}
	e := &extractor{fields: slices.Clone(fields)}
	for i, field := range fields {
		if err := checkName(field.Name, fields[:i]); err != nil {
			return nil, fmt.Errorf("%w field name %q: %w", sitewalk.ErrInvalid, field.Name, err)
		}
		compiled, err := field.compile()
		if err != nil {
			return nil, fmt.Errorf("%w field %q, %s '%s': %w",
				sitewalk.ErrInvalid, field.Name, field.Kind, textutil.Printable(textutil.Truncate(field.Expr, 200)), err)
		}
		e.selectors = append(e.selectors, compiled)
	}
	return e, nil
}

func checkName(name string, earlier []Field) error {
	switch {
	case !fieldName.MatchString(name):
		return errors.New(`it must be 1 to 60 letters, digits, spaces or "_-.:", starting with a letter or a digit`)
	case strings.EqualFold(name, "url"):
		return errors.New("that is the name of the page's own URL")
	case indexOf(earlier, name) >= 0:
		return errors.New("two fields have it")
	}
	return nil
}

func (f Field) compile() (selector.Selector, error) {
	if strings.TrimSpace(f.Expr) == "" || len(f.Expr) > maxExprBytes || f.Expr != textutil.Storable(f.Expr) {
		return nil, fmt.Errorf("the expression must be 1 to %d bytes of text", maxExprBytes)
	}
	switch f.Kind {
	case CSS:
		return selector.CSS(f.Expr)
	case XPath:
		return selector.XPath(f.Expr)
	case Regex:
		return selector.Regex(f.Expr)
	case JSONLD:
		return selector.JSONLD(f.Expr)
	}
	return nil, errors.New("the kind must be css, xpath, regex or jsonld")
}

// compileFor compiles some fields, or a site's own if there are none.
func compileFor(ctx context.Context, store storage.Storage, site string, fields []Field) (_ *extractor, err error) {
	if len(fields) == 0 {
		if fields, err = Kept(ctx, store, site); err != nil {
			return nil, err
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%w fields: none were given, and %s keeps none", sitewalk.ErrInvalid, site)
	}
	return compile(fields)
}

// values returns each field's value in a page, which is UTF-8. A search that was cancelled is an error, and no unknown value.
func (e *extractor) values(ctx context.Context, html []byte) ([]Value, error) {
	page := selector.NewPage(html)
	values := e.unknown("")
	for i, field := range e.fields {
		var err error
		if values[i].Matches, err = e.selectors[i].Find(ctx, page, field.All); err != nil {
			values[i].Unknown = err.Error()
		}
	}
	return values, context.Cause(ctx)
}

func (e *extractor) unknown(why string) []Value {
	values := make([]Value, len(e.fields))
	for i := range values {
		values[i] = Value{Field: e.fields[i].Name, List: e.fields[i].All, Unknown: why}
	}
	return values
}

// maxOverruns is on how many pages a field may be stopped before the whole job is, since each takes its full budget.
const maxOverruns = 10

// overruns counts the pages on which each field was stopped.
type overruns map[string]int

func (o overruns) add(url string, values []Value) error {
	for _, value := range values {
		if value.Unknown != selector.ErrTooCostly.Error() {
			continue
		}
		o[value.Field]++
		if o[value.Field] == maxOverruns {
			return fmt.Errorf("%w field %q: %w on %d pages, such as %s",
				sitewalk.ErrInvalid, value.Field, selector.ErrTooCostly, maxOverruns, url)
		}
	}
	return nil
}
