package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage"
)

type fieldKind struct {
	Value         extract.Kind
	Name, Example string
}

func fieldKinds() []fieldKind {
	return []fieldKind{
		{extract.CSS, "CSS selector", ".price or a::attr(href)"},
		{extract.XPath, "XPath", "//h1 or count(//img)"},
		{extract.Regex, "Regular expression", `"sku":"(.*?)"`},
		{extract.JSONLD, "JSON-LD path", "Product.offers.price"},
	}
}

// fieldsPage lists the fields that a site keeps. Its form changes the one that the query names, or else adds one.
type fieldsPage struct {
	frame
	Fields                []extract.Field
	Editing               extract.Field
	Name, Kind, Expr, All input
	Was, Error            string
	// Values are those of the form's field. Unsaved is true if that is not stored.
	Values  *fieldPreview
	Unsaved bool
}

func (*fieldsPage) Kinds() []fieldKind { return fieldKinds() }

// KindName is empty for a kind that there is not.
func (*fieldsPage) KindName(kind extract.Kind) string {
	for _, known := range fieldKinds() {
		if known.Value == kind {
			return known.Name
		}
	}
	return ""
}

func onFields(handle func(*visit, *fieldsPage) error) handler {
	return func(v *visit, s *site) (err error) {
		p := &fieldsPage{frame: s.frame("Fields", "settings")}
		if p.Fields, err = extract.Kept(v.ctx, v.store, s.Key); err != nil {
			return err
		}
		if i := p.index(v.query.Get("name")); i >= 0 {
			p.Editing = p.Fields[i]
		}
		p.Was = fingerprint(p.Editing)
		return handle(v, p)
	}
}

func (p *fieldsPage) index(name string) int {
	return slices.IndexFunc(p.Fields, func(field extract.Field) bool { return strings.EqualFold(field.Name, name) })
}

func showFields(v *visit, p *fieldsPage) (err error) {
	field := p.Editing
	p.Name = input{Name: "name", Value: field.Name}
	p.Kind = input{Name: "kind", Value: string(field.Kind)}
	p.Expr = input{Name: "expr", Value: field.Expr}
	p.All = tickInput("all", field.All)
	if field.Name != "" {
		return p.renderValues(v, field)
	}
	if v.query.Has("name") {
		p.Error = "There is no such field any more. You can add it here."
	}
	p.Kind.Value = string(extract.CSS)
	return v.render(http.StatusOK, "fields", p)
}

func (p *fieldsPage) renderValues(v *visit, field extract.Field) (err error) {
	if p.Values, err = v.previewField(p.Site, field); err != nil {
		return err
	}
	p.Still = p.Values.Crawl != 0
	return v.render(http.StatusOK, "fields", p)
}

func changeFields(v *visit, p *fieldsPage) error {
	if v.field("action") == "remove" {
		if err := unlessGone(extract.Remove(v.ctx, v.store, p.Site.Key, v.query.Get("name"))); err != nil {
			return err
		}
		return v.redirect(p.Site.after("fields", fieldRemoved))
	}
	sent, ok := p.read(v)
	if ok && v.field("action") != "preview" {
		return p.save(v, sent)
	}
	p.Was = v.field("was")
	p.Unsaved = true
	if !ok {
		return v.render(http.StatusUnprocessableEntity, "fields", p)
	}
	sent.Name = previewName
	return p.renderValues(v, sent)
}

// previewName stands for the name of a field that may have none yet.
const previewName = "preview"

// read fills the form in with what was sent, and notes its mistakes. A preview needs no name.
func (p *fieldsPage) read(v *visit) (field extract.Field, ok bool) {
	p.Name = v.input("name")
	p.Kind = v.input("kind")
	p.Expr = v.textarea("expr")
	p.All = v.input("all")
	field = extract.Field{Name: p.Name.Value, Kind: extract.Kind(p.Kind.Value), Expr: p.Expr.Value, All: p.All.Value != ""}
	if field.Kind != extract.Regex { // There a space is sought like any other character.
		field.Expr = strings.TrimSpace(field.Expr)
	}
	if v.field("action") != "preview" {
		p.Name.Error = fieldFault(extract.Field{Name: field.Name, Kind: extract.CSS, Expr: "*"})
	}
	switch {
	case p.KindName(field.Kind) == "":
		p.Kind.Error = "Choose one of these kinds."
	case strings.TrimSpace(field.Expr) == "":
		p.Expr.Error = "Enter an expression like the examples above."
	default:
		p.Expr.Error = fieldFault(extract.Field{Name: previewName, Kind: field.Kind, Expr: field.Expr})
	}
	return field, p.Name.Error+p.Kind.Error+p.Expr.Error == ""
}

// fieldFault says what is wrong with a field, without repeating the name and the expression that stand beside it.
func fieldFault(field extract.Field) string {
	err := extract.Check(field)
	if err == nil {
		return ""
	}
	if wrapper, ok := err.(interface{ Unwrap() []error }); ok { // Only the outermost has the cause.
		causes := wrapper.Unwrap()
		err = causes[len(causes)-1]
	}
	return look.Sentence(err.Error())
}

func (p *fieldsPage) save(v *visit, sent extract.Field) error {
	old := p.Editing
	if v.isStale(p.Was) {
		old = extract.Field{Name: v.query.Get("name")} // It is like none that is stored.
	}
	switch err := extract.Replace(v.ctx, v.store, p.Site.Key, old, sent); {
	case err == nil:
		return v.redirect(p.Site.after("fields", fieldSaved, "name", sent.Name))
	case errors.Is(err, storage.ErrConflict) && p.index(sent.Name) >= 0 && !strings.EqualFold(sent.Name, p.Editing.Name):
		p.Name.Error = "Another field has this name. Choose another, or change that one."
	case errors.Is(err, storage.ErrConflict):
		p.Error = fmt.Sprintf(changedMeanwhile, "field")
	case errors.Is(err, sitewalk.ErrInvalid):
		p.Error = look.Sentence(err.Error()) + " Remove one first."
	default:
		return err
	}
	return v.render(http.StatusUnprocessableEntity, "fields", p)
}
