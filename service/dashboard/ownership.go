package dashboard

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
	"github.com/sitewalk-go/sitewalk/verify"
)

type ownershipPage struct {
	frame
	// Proof is the one that counts for the site's address. If there can be none, Barred says why.
	Proof  verify.Proof
	Barred string
	// Revocable are the site's proofs that can be taken back, those of an earlier address too.
	Revocable []*verify.Proof
	// Error is about the last request as a whole, and DNSError and Token.Error about its method.
	Error, DNSError string
	Token           input
	// KeptDays is how long a proof holds while it cannot be checked.
	KeptDays int
}

func onOwnership(handle func(*visit, *ownershipPage) error) handler {
	return func(v *visit, s *site) error {
		if s.Home.Href == "" {
			return v.redirect(address("add", s.Key))
		}
		p := &ownershipPage{frame: s.frame("Ownership", "settings"), Token: input{Name: "token"}}
		p.KeptDays = int(v.service.Verifier().Policy().Ownership.MaxProofAgeHours * float64(time.Hour) / float64(when.Day))
		if err := p.load(v); err != nil {
			return err
		}
		return handle(v, p)
	}
}

func (p *ownershipPage) load(v *visit) (err error) {
	verifier := v.service.Verifier()
	host := urls.Hostname(p.Site.Home.Href)
	switch p.Proof, err = verifier.ProofFor(v.ctx, p.Site.Key, p.Site.Home.Href); {
	case errors.Is(err, verify.ErrOptedOut):
		p.Barred = host + " has opted out of this crawler, so no proof counts for it. If it is yours, ask whoever runs this server " +
			"to take it off the opt-out list."
	case errors.Is(err, sitewalk.ErrInvalid):
		p.Barred = "Only a domain name with one owner can be proved, and " + host + " is an IP address, a local name or a suffix " +
			"that many share. Give the site an address on a domain of yours, or crawl it with the Audit profile, which needs no proof."
	case err != nil:
		return err
	}
	p.Revocable = nil
	for proof, err := range verifier.Proofs(v.ctx, p.Site.Key) {
		if err != nil {
			return err
		}
		if proof.State != verify.ProofRevoked {
			p.Revocable = append(p.Revocable, proof)
		}
	}
	return nil
}

func showOwnership(v *visit, p *ownershipPage) error { return v.render(http.StatusOK, "ownership", p) }

// changeOwnership works on the domain of the site's own address, so a user can have no other name looked up.
func changeOwnership(v *visit, p *ownershipPage) (err error) {
	verifier := v.service.Verifier()
	key := p.Site.Key
	domain := p.Proof.Domain
	mistake := &p.Error
	switch action := v.field("action"); {
	case action == "revoke":
		return p.revoke(v)
	case p.Barred != "":
		return v.render(http.StatusUnprocessableEntity, "ownership", p)
	case action == "challenge", action == "dns" && p.Proof.Record.Value == "":
		_, err = verifier.Challenge(v.ctx, key, domain)
	case action == "dns":
		mistake = &p.DNSError
		_, err = verifier.VerifyDNS(v.ctx, key, domain)
	case action == "cloudflare":
		mistake = &p.Token.Error
		_, err = verifier.VerifyCloudflare(v.ctx, key, domain, v.field("token"))
	default:
		return userError{http.StatusBadRequest, "The form names no way to prove ownership. Go back and choose one."}
	}
	switch {
	case err == nil && mistake != &p.Error:
		return v.redirect(p.Site.after("ownership", proved))
	case err == nil, errors.Is(err, verify.ErrOptedOut):
		return v.redirect(address("ownership", key))
	case errors.Is(err, sitewalk.ErrInvalid):
		*mistake = "Paste the whole token, which has no spaces."
	case errors.Is(err, verify.ErrUnverified):
		_, problem, _ := strings.Cut(err.Error(), ": ")
		*mistake = p.word(problem)
	default:
		return err
	}
	if err := p.load(v); err != nil { // A failed check may have ended the proof.
		return err
	}
	return v.render(http.StatusUnprocessableEntity, "ownership", p)
}

func (p *ownershipPage) revoke(v *visit) error {
	if v.field("confirm") == "" {
		p.Error = "Tick the box to take the proof back."
		return v.render(http.StatusUnprocessableEntity, "ownership", p)
	}
	for _, proof := range p.Revocable {
		if proof.Domain != v.field("domain") {
			continue
		}
		if _, err := v.service.Verifier().Revoke(v.ctx, p.Site.Key, proof.Domain); unlessGone(err) != nil {
			return err
		}
	}
	return v.redirect(p.Site.after("ownership", revoked))
}

// word makes a sentence of a proof's problem. Why Cloudflare was out of reach is the server's own business.
func (p *ownershipPage) word(problem string) string {
	const unreachable = "Cloudflare gave no answer"
	if p.Site.scoped && strings.HasPrefix(problem, unreachable) {
		problem = unreachable
	}
	return quotedSentence(problem)
}

// Status is the state of the proof in words.
func (p *ownershipPage) Status() status {
	proof := p.Proof
	switch proof.State {
	case verify.ProofVerified:
		method := map[verify.Method]string{verify.MethodDNS: "its DNS record", verify.MethodCloudflare: "Cloudflare"}[proof.Method]
		detail := proof.Domain + " was last confirmed by " + method + " " + when.Relative(proof.ConfirmedAt) + "."
		if proof.Problem != "" {
			detail += " The latest check could not tell. " + p.word(proof.Problem)
		}
		return status{Label: "Proved", Tone: look.Good, Detail: detail}
	case verify.ProofPending:
		detail := "Publish the record below, and then check it."
		if proof.Problem != "" && p.DNSError == "" {
			detail = "It was checked " + when.Relative(proof.CheckedAt) + ". " + p.word(proof.Problem)
		}
		return status{Label: "Waiting for the record", Tone: look.Notice, Detail: detail}
	case verify.ProofLapsed:
		return status{Label: "Lapsed", Tone: look.Error, Detail: p.word(proof.Problem) + " Site reads have stopped. Prove it again below."}
	case verify.ProofRevoked:
		return status{Label: "Taken back", Tone: look.Off, Detail: "Its record is void. To prove " + proof.Domain + " again, start below."}
	case verify.ProofDamaged:
		return status{Label: "Damaged", Tone: look.Error, Detail: "The stored proof cannot be read. Prove it again below."}
	}
	return status{Label: "Not proved", Tone: look.Off, Detail: "Show that " + proof.Domain + " is yours in one of the two ways below."}
}

// Zone returns the registered domain, which is usually the one whose DNS has the records of its subdomains too.
func (p *ownershipPage) Zone() (string, error) {
	return publicsuffix.EffectiveTLDPlusOne(p.Proof.Domain)
}

// RecordLabel returns the record's name as a control panel that adds the zone wants it.
func (p *ownershipPage) RecordLabel() (string, error) {
	zone, err := p.Zone()
	return strings.TrimSuffix(p.Proof.Record.Name, "."+zone), err
}
