package session

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// sign is how strongly an answer suggests a visitor who is not signed in.
type sign int

const (
	none   sign = iota
	weak        // some sites answer a stranger so, but it usually means something else
	strong      // it asks the visitor to sign in
)

// answer is the unstored records of a URL and of those that it redirects to. There is at least one.
type answer []*record.Record

func (a answer) first() *storage.Page { return &a[0].Page }
func (a answer) last() *record.Record { return a[len(a)-1] }

// isPage reports whether the URL gave a page of its own.
func (a answer) isPage() bool { return a.first().Outcome == storage.OutcomeOK }

// isDenied reports whether it ends in a 401, or a 403 that is no firewall's.
func (a answer) isDenied() bool {
	page := &a.last().Page
	return page.Reason == storage.ReasonClientError && walk.IsRefusal(page.Status, page.Reason)
}

// leadsToLogin reports whether it redirects to a page for signing in, unless that is what the URL is for.
func (a answer) leadsToLogin() bool {
	page := a.first()
	if page.Outcome != storage.OutcomeRedirect || urls.IsWall(page.URL) {
		return false
	}
	return urls.IsWall(page.FinalURL) || isLoginForm(a.last())
}

// sign judges an answer that is no page.
func (a answer) sign() sign {
	page := a.first()
	isDiverted := fetch.IsTemporaryRedirect(page.Status) || page.Outcome == storage.OutcomeRedirect && urls.Path(page.FinalURL) == "/"
	switch {
	case a.isDenied(), a.leadsToLogin(), isDiverted && a.last().HasPassword:
		return strong
	case isDiverted, page.Status == http.StatusNotFound:
		return weak
	}
	return none
}

var loginTitle = regexp.MustCompile(`(?i)\b(?:log|sign)[ -]?(?:in|on)\b|anmeld|connexion|iniciar sesi|inloggen|accedi|ログイン|登录|로그인|вход`)

func hasLoginTitle(page *storage.Page) bool {
	return loginTitle.MatchString(page.Title + " " + page.H1)
}

// maxFormWords is the most that a page has which is there only for its form.
const maxFormWords = 30

// isLoginForm reports whether a page is for signing in, by what it shows. One with a way to sign out changes a password.
func isLoginForm(r *record.Record) bool {
	isBare := r.Page.WordCount <= maxFormWords && len(r.Outline.Targets) <= 2
	return r.HasPassword && (isBare || hasLoginTitle(&r.Page)) && !linksToLogout(r)
}

var logoutWords = []string{"logout", "log-out", "log_out", "logoff", "signout", "sign-out", "sign_out", "abmelden", "deconnexion"}

func linksToLogout(r *record.Record) bool {
	return slices.ContainsFunc(r.Outline.Targets, func(target codec.Target) bool {
		url := strings.ToLower(target.URL)
		isNamed := slices.ContainsFunc(logoutWords, func(word string) bool { return strings.Contains(url, word) })
		return isNamed && walk.CheckLink(target.URL, false) != nil
	})
}

// TurnsAway reports whether a start URL's records ask the visitor to sign in.
func TurnsAway(records []*record.Record) bool {
	a := answer(records)
	return a.isDenied() || a.leadsToLogin() || !urls.IsWall(a.first().URL) && isLoginForm(a.last())
}
