package dashboard

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
)

// trouble is why a site could not be read, and what the user can do about it.
type trouble struct {
	Key             string
	Problem, Advice string
	// Proposal is the address that one of the actions changes to, if any does.
	Proposal look.Link
	Actions  []action
}

type action struct {
	Step  diagnosis.Step
	Label string
	// Primary is true for the one that is likeliest to help. None is if the site itself has to change.
	Primary bool
}

// diagnose gives an added site its trouble, if it has any.
func (v *visit) diagnose(s *site) error {
	found, err := v.service.Diagnose(v.ctx, s.Added)
	if found == nil {
		return err
	}
	s.Trouble = &trouble{Key: s.Key, Problem: quotedSentence(found.Problem), Advice: found.Advice}
	if found.URL != "" {
		s.Trouble.Proposal = look.NewLink("", found.URL)
	}
	// These two are always open to the user, who may know better or have mended the site.
	for _, step := range slices.Concat(found.Steps, []diagnosis.Step{diagnosis.StepEditURL, diagnosis.StepRetry}) {
		if !slices.ContainsFunc(s.Trouble.Actions, func(a action) bool { return a.Step == step }) {
			primary := len(s.Trouble.Actions) == 0 && len(found.Steps) > 0
			s.Trouble.Actions = append(s.Trouble.Actions, action{step, stepLabel(step, found.Cause), primary})
		}
	}
	s.Status.Label = "Failed"
	s.Status.Tone = look.Error
	s.Status.Detail = s.describeProblem(found)
	return nil
}

func (s *site) describeProblem(found *diagnosis.Diagnosis) string {
	problem := look.Quote(found.Problem)
	if found.Internal != "" {
		problem += s.cause(found.Internal)
	}
	return look.Sentence(problem)
}

// explainFailure puts a failed crawl's diagnosis in its row.
func (v *visit) explainFailure(s *site, row *crawlRow) error {
	if row.State != storage.CrawlFailed || row.Status.Busy {
		return nil
	}
	found, err := diagnosis.Of(v.ctx, v.store, row.Crawl)
	if found != nil {
		row.Status.Detail = s.describeProblem(found)
	}
	return err
}

func stepLabel(step diagnosis.Step, cause diagnosis.Cause) string {
	switch {
	case step == diagnosis.StepEditURL:
		return "Edit the address"
	case step == diagnosis.StepRetry:
		return "Crawl now"
	case step == diagnosis.StepIgnoreRobots:
		return "It is mine: ignore robots.txt"
	case step == diagnosis.StepVerify:
		return "Prove ownership"
	case cause == diagnosis.PlainHTTP:
		return "Use http://"
	case cause == diagnosis.ExpectsTLS:
		return "Use https://"
	case cause == diagnosis.RedirectsAway:
		return "Crawl that site instead"
	case cause == diagnosis.CertificateWrongName:
		return "Use the certificate's name"
	}
	return "Use the homepage"
}
