package redirects

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// judgement is a result in the making.
type judgement struct {
	Result
	trace storage.CheckResult
	// want is the new URL as [plainURL] spells it, or empty.
	want    string
	home    string
	details []string
}

// judgePair compares a resolved pair with where its old URL led.
func judgePair(pair Pair, trace storage.CheckResult) Result {
	j := &judgement{trace: trace, home: pair.Home, Result: Result{
		From: shownURL(pair.From), Problems: []Problem{}, Redirects: append([]storage.Hop{}, trace.Redirects...),
		FinalURL: cmp.Or(trace.FinalURL, trace.URL), Status: trace.Status,
	}}
	if pair.To != "" {
		j.To = shownURL(pair.To)
		j.want = plainURL(j.To)
	}
	switch {
	case trace.Reason == storage.ReasonRedirectLoop, trace.Reason == storage.ReasonTooManyRedirects:
		j.report(Loop, "%s", trace.Detail)
	case pair.Gone:
		j.judgeGone()
	case trace.Reason == storage.ReasonLoginWall && !j.isWanted(j.FinalURL):
		j.leaveUnknown()
	default:
		j.judgeTarget()
		j.judgeHops()
		j.judgeEnd()
	}
	j.OK = len(j.Problems) == 0 && j.Unknown == ""
	j.Detail = strings.Join(j.details, "; ")
	return j.Result
}

func (j *judgement) report(problem Problem, format string, args ...any) {
	j.Problems = append(j.Problems, problem)
	j.details = append(j.details, fmt.Sprintf(format, args...))
}

func (j *judgement) isWanted(url string) bool { return j.want != "" && plainURL(url) == j.want }

func (j *judgement) short(url string) string { return urls.Short(j.From, url) }

// loaded reports whether the last URL served something.
func (j *judgement) loaded() bool {
	return j.trace.Reason == "" || j.trace.Reason == storage.ReasonLoginWall && j.Status/100 == 2
}

// isDead reports whether a visitor would get an error too. A host that is busy, silent or turns the crawler away shows nothing.
func (j *judgement) isDead() bool {
	switch j.trace.Reason {
	case storage.ReasonBadRedirect, storage.ReasonTLS:
		return true
	case storage.ReasonBadResponse:
		return j.Status != 0
	case storage.ReasonClientError, storage.ReasonServerError, storage.ReasonSignedURL, storage.ReasonLoginWall:
		return fetch.MeansGone(j.Status) || j.Status == http.StatusBadRequest || j.Status == http.StatusInternalServerError
	default:
		return j.trace.Verdict == storage.VerdictDead
	}
}

func (j *judgement) judgeGone() {
	switch {
	case j.isDead() && fetch.MeansGone(j.Status):
	case len(j.Redirects) > 0 && j.trace.Reason != storage.ReasonLoginWall:
		j.report(NotGone, "should be gone, but leads to %s", j.short(j.FinalURL))
	case j.trace.Reason == "":
		j.report(NotGone, "should be gone, but answers HTTP %d", j.Status)
	case j.isDead():
		j.report(DeadEnd, "%s", j.trace.Detail)
	default:
		j.leaveUnknown()
	}
}

func (j *judgement) judgeTarget() {
	isWanted := func(hop storage.Hop) bool { return j.isWanted(hop.URL) }
	switch {
	case j.isWanted(j.FinalURL):
	case len(j.Redirects) == 0:
		if j.want != "" && j.loaded() {
			j.report(NoRedirect, "answers HTTP %d and does not redirect", j.Status)
		}
	case slices.ContainsFunc(j.Redirects, isWanted):
		j.report(WrongTarget, "the new URL itself redirects, to %s%s", j.short(j.FinalURL), nearMiss(j.want, plainURL(j.FinalURL)))
	case j.isDumped():
		j.report(Homepage, "leads to the homepage, %s", j.FinalURL)
	case j.want != "":
		j.report(WrongTarget, "leads to %s%s", j.short(j.FinalURL), nearMiss(j.want, plainURL(j.FinalURL)))
	}
}

// isDumped reports whether it was sent to a homepage that was not asked for, which may itself lead on, as to a language's.
func (j *judgement) isDumped() bool {
	asked := cmp.Or(j.want, j.From)
	if namesHomepage(asked) {
		return false
	}
	isHome := func(url string) bool {
		return namesHomepage(url) || namesTopOf(j.home, url) && !namesTopOf(j.home, asked)
	}
	return isHome(j.FinalURL) || slices.ContainsFunc(j.Redirects[1:], func(hop storage.Hop) bool { return isHome(hop.URL) })
}

func (j *judgement) judgeHops() {
	if len(j.Redirects) > 1 {
		j.report(Chain, "takes %d redirects, the first to %s", len(j.Redirects), j.short(j.Redirects[1].URL))
	}
	if i := slices.IndexFunc(j.Redirects, func(hop storage.Hop) bool { return fetch.IsTemporaryRedirect(hop.Status) }); i >= 0 {
		j.report(Temporary, "%sredirects only for now (HTTP %d)", j.subject(i), j.Redirects[i].Status)
	}
	if i := slices.IndexFunc(j.Redirects, func(hop storage.Hop) bool { return hop.Status/100 == 2 }); i >= 0 {
		j.report(MetaRefresh, "%sleads on by a refresh, not by an HTTP redirect", j.subject(i))
	}
}

// subject names a hop at the start of a phrase, unless it is the old URL.
func (j *judgement) subject(hop int) string {
	if hop == 0 {
		return ""
	}
	return j.short(j.Redirects[hop].URL) + " "
}

func (j *judgement) judgeEnd() {
	switch {
	case j.loaded():
	case !j.isDead():
		j.leaveUnknown()
	case len(j.Redirects) > 0:
		j.report(DeadEnd, "%s fails: %s", j.short(j.FinalURL), j.trace.Detail)
	case j.want != "":
		j.report(DeadEnd, "does not redirect: %s", j.trace.Detail)
	case j.Status != http.StatusGone:
		j.report(DeadEnd, "has no new URL, and fails: %s", j.trace.Detail)
	}
}

func (j *judgement) leaveUnknown() {
	j.Unknown = j.trace.Reason
	detail := j.trace.Detail
	switch {
	case len(j.Redirects) > 0 && j.Unknown != storage.ReasonLoginWall:
		detail = fmt.Sprintf("%s could not be checked: %s", j.short(j.FinalURL), detail)
	case j.Unknown == storage.ReasonRobots:
		detail += ", and a search engine that is forbidden too never sees the redirect"
	}
	j.details = append(j.details, detail)
}
