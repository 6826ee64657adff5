package dashboard

import (
	"errors"
	"html/template"
	"io"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/render/logo"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// maxUploadBytes is far more than a logo may have. A browser shows no answer to a form that the server stopped reading.
const maxUploadBytes = 64 << 20

type brandPage struct {
	frame
	Client, File input
	// Logo is the one that is kept, and Remove is true if the form asks to remove it.
	Logo      template.URL
	Remove    bool
	HasReport bool
}

func (*brandPage) MaxLength() int { return report.MaxClientLength }

func (*brandPage) MaxMiB() int { return report.MaxLogoBytes >> 20 }

func (v *visit) newBrandPage(s *site, brand report.Brand) (*brandPage, error) {
	crawl, err := v.current(s)
	return &brandPage{
		frame: s.frame("Client's name and logo", "settings"), Logo: logo.Source(brand.Logo), HasReport: crawl != nil,
		Client: input{Name: "client", Value: brand.Client}, File: input{Name: "logo"},
	}, err
}

func showBrand(v *visit, s *site) error {
	brand, err := report.LoadBrand(v.ctx, v.store, s.Key)
	if err != nil {
		return err
	}
	p, err := v.newBrandPage(s, brand)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "brand", p)
}

func saveBrand(v *visit, s *site) error {
	form, err := v.readBrandForm()
	if err != nil {
		return userError{http.StatusBadRequest, "The form could not be read. Go back and send it again."}
	}
	brand, err := report.LoadBrand(v.ctx, v.store, s.Key)
	if err != nil {
		return err
	}
	p, err := v.newBrandPage(s, brand)
	if err != nil {
		return err
	}
	if !p.take(form) {
		return v.render(http.StatusUnprocessableEntity, "brand", p)
	}
	brand.Client = form.client
	if form.hasFile || form.remove {
		brand.Logo = form.file
	}
	if err := report.SaveBrand(v.ctx, v.store, s.Key, brand); err != nil {
		return err
	}
	return v.redirect(s.after("brand", branded))
}

// take puts what was sent in the page, with any mistakes, and reports whether there are none.
func (p *brandPage) take(form brandForm) bool {
	p.Client.Value = form.client
	p.Remove = form.remove
	if (report.Brand{Client: form.client}).Check() != nil {
		p.Client.Error = "The name must be one line of up to " + textutil.Plural(report.MaxClientLength, "character") + "."
	}
	if form.hasFile {
		if err := logo.Check(form.file); err != nil {
			p.File.Error = "The file cannot be used: " + look.Quote(err.Error()) + "."
		} else if p.Client.Error != "" {
			p.File.Error = "Choose the file again, as a browser forgets it."
		}
	}
	return p.Client.Error == "" && p.File.Error == ""
}

type brandForm struct {
	client string
	// file is cut after one byte more than a logo may have.
	file            []byte
	hasFile, remove bool
}

// readBrandForm reads the parts as they come, so that a file that is too large costs no memory and loses no other field.
func (v *visit) readBrandForm() (form brandForm, err error) {
	parts, err := v.r.MultipartReader()
	if err != nil {
		return form, err
	}
	for {
		part, err := parts.NextPart()
		_, isCut := errors.AsType[*http.MaxBytesError](err)
		isWhole := err == io.EOF //nolint:errorlint // One that is wrapped is the end of a form that broke off.
		if isWhole || isCut && len(form.file) > report.MaxLogoBytes {
			return form, nil
		}
		if err != nil {
			return form, err
		}
		content, err := io.ReadAll(io.LimitReader(part, report.MaxLogoBytes+1))
		if err != nil {
			return form, err
		}
		switch part.FormName() {
		case "client":
			form.client = strings.TrimSpace(textutil.Storable(string(content)))
		case "remove":
			form.remove = true
		case "logo":
			form.file = content
			form.hasFile = part.FileName() != "" || len(content) > 0
		}
	}
}
