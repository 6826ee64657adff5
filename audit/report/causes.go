package report

import (
	"iter"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
)

// How much of a list is in the markup, to be read without JavaScript. The script draws the rest.
const (
	staticCauses   = 5
	staticFindings = 5
)

type listKind string

const (
	listOpen      listKind = "open"
	listNew       listKind = "new"
	listResolved  listKind = "resolved"
	listNotJudged listKind = "not_judged"
	listWaived    listKind = "waived"
)

type causeList struct {
	Index int
	// Top are the first of Total.
	Top   []causeView
	Total int

	kind   listKind
	title  string
	causes []audit.Cause
}

type causeView struct {
	ID       string
	Severity audit.Severity
	Summary  string
	// Where names its first URL, and counts the others.
	Where    look.Link
	Others   int
	New      int
	Examples []findingView
	Count    int
}

type findingView struct {
	URL look.Link
	// Message is empty if the cause's summary has said it.
	Message, Evidence string
}

func (s *site) addList(kind listKind, title string, causes []audit.Cause) causeList {
	list := causeList{Index: len(s.lists), Total: len(causes), kind: kind, title: title, causes: causes}
	for _, cause := range first(causes, staticCauses) {
		view := causeView{ID: cause.ID, Severity: cause.Severity, Summary: look.Quote(cause.Summary)}
		var urls int
		view.Count, urls, view.New = list.size(cause)
		for finding := range list.findings(cause) {
			example := findingView{s.link(finding.URL), ownMessage(cause, finding), look.Quote(finding.Evidence)}
			view.Examples = append(view.Examples, example)
			view.Where, view.Others = view.Examples[0].URL, urls-1
			if len(view.Examples) == staticFindings {
				break
			}
		}
		list.Top = append(list.Top, view)
	}
	s.lists = append(s.lists, list)
	return list
}

// IsMixed is true if its causes can differ in severity, so that each has to show its own.
func (l causeList) IsMixed() bool { return l.kind != listOpen }

func (l causeList) findings(cause audit.Cause) iter.Seq[audit.Finding] {
	return func(yield func(audit.Finding) bool) {
		for finding := range cause.Findings() {
			if (l.kind != listNew || finding.New) && !yield(finding) {
				return
			}
		}
	}
}

// size counts the findings that the list is about, their URLs, and those to mark as new, which says something only among open ones.
func (l causeList) size(cause audit.Cause) (findings, urls, marked int) {
	if l.kind == listOpen {
		return cause.Count, cause.URLs, cause.New
	}
	if l.kind != listNew || cause.New == cause.Count {
		return cause.Count, cause.URLs, 0
	}
	seen := map[string]bool{}
	for finding := range l.findings(cause) {
		seen[finding.URL] = true
	}
	return cause.New, len(seen), 0
}

func ownMessage(cause audit.Cause, finding audit.Finding) string {
	if finding.Message == cause.Summary || finding.Message == cause.Message {
		return ""
	}
	return look.Quote(finding.Message)
}
