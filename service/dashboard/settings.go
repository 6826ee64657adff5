package dashboard

import (
	"errors"
	"net/http"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
)

type settingsPage struct {
	frame
	Form settingsForm
}

func (v *visit) newSettingsPage(s *site) (p *settingsPage, err error) {
	p = &settingsPage{s.frame("Settings", "settings"), newSettingsForm(s.Added.Settings)}
	p.Form.PageCap, err = v.service.PageCap(v.ctx, s.Key)
	return p, err
}

func showSettings(v *visit, s *site) error {
	if s.Added == nil {
		return v.redirect(address("add", s.Key))
	}
	p, err := v.newSettingsPage(s)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "settings", p)
}

func saveSettings(v *visit, s *site) error {
	if s.Added == nil {
		return v.redirect(address("add", s.Key))
	}
	p, err := v.newSettingsPage(s)
	if err != nil {
		return err
	}
	if settings, ok := p.Form.read(v); ok {
		switch _, err := v.service.Configure(v.ctx, s.Key, settings); {
		case err == nil:
			return v.redirect(s.after("settings", saved))
		case !errors.Is(err, sitewalk.ErrInvalid):
			return err
		default:
			p.Form.Error = look.Sentence(err.Error())
		}
	}
	return v.render(http.StatusUnprocessableEntity, "settings", p)
}
