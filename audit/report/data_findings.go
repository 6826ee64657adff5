package report

import (
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// packedList is the first causes of a [causeList].
type packedList struct {
	Kind   listKind      `json:"kind"`
	Title  string        `json:"title,omitempty"`
	Total  int           `json:"total"`
	Causes []packedCause `json:"causes,omitempty"`
}

type packedCause struct {
	ID string `json:"id"`
	// Severity and Summary are indexes of texts.
	Severity int `json:"sev"`
	Summary  int `json:"sum"`
	Count    int `json:"n"`
	URLs     int `json:"urls"`
	New      int `json:"new,omitempty"`
	// Hits are its first findings, each as the index of a URL and then of a note.
	Hits []int `json:"hits"`
	// Untracked is true if only the chosen baseline gives rise to it, so that no fix can be opened for it.
	Untracked bool `json:"untracked,omitempty"`
}

// note is a finding less its URL. Thousands of findings can share one.
type note struct{ severity, message, evidence, target, isNew int }

type noteColumns struct {
	// These are indexes of texts.
	Severity []int `json:"severity"`
	Message  []int `json:"message"`
	Evidence []int `json:"evidence"`
	// Target is the index of a URL, or -1 for none that the file has. New is 1 or 0.
	Target []int `json:"target"`
	New    []int `json:"isNew"`
}

// causeIDs returns those of an audit's open causes, or nil for no audit.
func causeIDs(result *audit.Result) map[string]bool {
	if result == nil {
		return nil
	}
	ids := map[string]bool{}
	for _, cause := range result.Causes {
		ids[cause.ID] = true
	}
	return ids
}

// packFindings embeds as many findings as fit. How much text they bring shows only once they are
// packed, so it tries again with fewer until that fits too.
func (p *packer) packFindings() ([]packedList, noteColumns) {
	urls, texts := len(p.urls.values), len(p.texts.values)
	limits := &p.limits
	for {
		p.bytes = 0
		p.notes = pool[note]{}
		packed, findings := p.packLists(p.site.lists)
		if p.bytes <= limits.findingBytes || limits.findings <= 1 {
			return packed, columnsOf(p.notes.values)
		}
		p.urls.cut(urls)
		p.texts.cut(texts)
		limits.findings = min(limits.findings, findings) * 3 / 4
		limits.causes = min(limits.causes, limits.findings/2)
	}
}

func (p *packer) packLists(lists []causeList) (packed []packedList, findings int) {
	var listSizes, causeSizes []int
	for _, list := range lists {
		listSizes = append(listSizes, list.Total)
	}
	perList := max(staticCauses, fairShare(listSizes, p.limits.causes))
	for _, list := range lists {
		kept := packedList{Kind: list.kind, Title: list.title, Total: list.Total}
		for _, cause := range first(list.causes, perList) {
			c := packedCause{ID: cause.ID, Severity: p.text(string(cause.Severity)), Summary: p.text(look.Quote(cause.Summary))}
			c.Count, c.URLs, c.New = list.size(cause)
			c.Untracked = p.ownCauses != nil && !p.ownCauses[cause.ID]
			kept.Causes = append(kept.Causes, c)
			causeSizes = append(causeSizes, c.Count)
		}
		packed = append(packed, kept)
	}
	perCause := max(1, fairShare(causeSizes, p.limits.findings))
	for i, list := range lists {
		for j := range packed[i].Causes {
			hits := p.packHits(list, list.causes[j], perCause)
			packed[i].Causes[j].Hits = hits
			findings += len(hits) / 2
		}
	}
	return packed, findings
}

func (p *packer) packHits(list causeList, cause audit.Cause, limit int) (hits []int) {
	for finding := range list.findings(cause) {
		target, known := p.urls.indexes[urls.Short(p.site.home, finding.Target)]
		if !known {
			target = -1
		}
		index, _ := p.notes.add(note{
			severity: p.text(string(finding.Severity)),
			message:  p.text(ownMessage(cause, finding)),
			evidence: p.text(look.Quote(finding.Evidence)),
			target:   target, isNew: bit(finding.New && list.kind == listOpen),
		})
		hits = append(hits, p.url(finding.URL), index)
		if len(hits) == 2*limit {
			break
		}
	}
	return hits
}

func columnsOf(notes []note) (c noteColumns) {
	for _, n := range notes {
		c.Severity = append(c.Severity, n.severity)
		c.Message = append(c.Message, n.message)
		c.Evidence = append(c.Evidence, n.evidence)
		c.Target = append(c.Target, n.target)
		c.New = append(c.New, n.isNew)
	}
	return c
}
