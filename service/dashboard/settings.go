package dashboard

import (
	"net/http"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/verify"
)

type settingsPage struct {
	frame
	Form settingsForm
	Was  string
	// Unproved is true if the profile needs a proof of ownership, and the site has none in force.
	Unproved bool
}

func showSettings(v *visit, s *site) error {
	form := newSettingsForm(s.Added.Settings)
	return v.renderSettings(http.StatusOK, &settingsPage{frame: s.frame("Settings", "settings"), Form: form, Was: form.values()})
}

func (v *visit) renderSettings(status int, p *settingsPage) (err error) {
	if p.Form.PageCap, err = v.service.PageCap(v.ctx, p.Site.Key); err != nil {
		return err
	}
	if p.Site.Added.Settings.Options.Profile == sitewalk.ProfileSiteRead {
		proof, _ := v.service.Verifier().ProofFor(v.ctx, p.Site.Key, p.Site.Added.URL) // The page that it leads to says why not.
		p.Unproved = proof.State != verify.ProofVerified
	}
	p.Form.others.Include, p.Form.others.Exclude = nil, nil // They have a page of their own.
	return v.render(status, "settings", p)
}

func saveSettings(v *visit, s *site) error {
	p := &settingsPage{frame: s.frame("Settings", "settings")}
	change := func(settings *service.Settings) error {
		p.Form = newSettingsForm(*settings)
		p.Was = p.Form.values()
		changed, ok := p.Form.read(v)
		if !ok {
			return errRefused
		}
		settings.Options = changed.Options
		settings.CadenceDays = changed.CadenceDays
		return nil
	}
	return v.adjust(s, "settings", change, func(problem string) error {
		p.Form.Error = problem
		return v.renderSettings(http.StatusUnprocessableEntity, p)
	})
}
