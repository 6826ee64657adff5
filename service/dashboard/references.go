package dashboard

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const (
	referencesPerPage = 25
	// usersInRow is how many of the pages that refer to a URL its row names.
	usersInRow = 3
)

// referencesPage lists a crawl's assets and outside links by what the checks made of them.
type referencesPage struct {
	crawlScreen
	// Check and Page narrow the list to one check and to what one page refers to, unless they are empty.
	Check storage.Check
	Page  string
	// Unchecked names the checks that were never started, and Shortfalls say why the others are incomplete.
	Unchecked  string
	Shortfalls []string
	Minimal    bool
	// TurnedOn is true if the site's settings already ask for some of what went unchecked.
	TurnedOn bool
	// Checks and Verdicts are empty unless the crawl has finished, and ran a check.
	Checks, Verdicts []listChoice
	List             stretch[archive.Reference]
	// One is set if the list is of one URL, and Users are then the pages that refer to it.
	One   bool
	Users stretch[string]
}

// listChoice is one of the ways to narrow a list.
type listChoice struct {
	Label, Address string
	Count          int
	Chosen         bool
}

func verdictInWords(verdict storage.Verdict) status {
	return map[storage.Verdict]status{
		storage.VerdictDead:    {Label: "Dead", Tone: look.Error},
		storage.VerdictUnknown: {Label: "Could not tell", Tone: look.Unknown},
		checked.Unchecked:      {Label: "Not asked", Tone: look.Off},
		storage.VerdictAlive:   {Label: "Alive", Tone: look.Good},
	}[verdict]
}

func showReferences(v *visit, s *site) error {
	screen, err := v.openCrawl(s, "Assets and outside links")
	if err != nil {
		return err
	}
	p := &referencesPage{crawlScreen: screen, Page: textutil.Storable(v.query.Get("page"))}
	if p.Crawl == nil {
		return v.render(http.StatusOK, "references", p)
	}
	p.Minimal = storeio.IsMinimal(&p.crawl.Crawl)
	unchecked := listing.Unchecked(&p.crawl.Crawl)
	p.Unchecked = listing.CheckNames(unchecked)
	p.TurnedOn = s.Added != nil &&
		slices.ContainsFunc(unchecked, func(check storage.Check) bool { return slices.Contains(s.Added.Settings.Options.Check, check) })
	if len(p.crawl.Checks) > 0 && p.crawl.State == storage.CrawlFinished {
		if err := p.load(v); err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, "references", p)
}

func (p *referencesPage) load(v *visit) error {
	if check := storage.Check(v.query.Get("check")); p.crawl.Checked(check) != nil {
		p.Check = check
	}
	references, err := p.gather(v)
	if err != nil {
		return err
	}
	target := v.query.Get("url")
	if i := slices.IndexFunc(references, func(r archive.Reference) bool { return r.URL == target }); i >= 0 {
		p.One = true
		p.List.Items = references[i : i+1]
		p.Users = stretchOf(references[i].Pages, v.placeIn("pages", referencesPerPage), p.UsersOf(references[i]))
		return nil
	}
	p.listByVerdict(v, references)
	return nil
}

// gather returns the references of the chosen checks, and offers the others.
func (p *referencesPage) gather(v *visit) (chosen []archive.Reference, _ error) {
	all := listChoice{Label: "Both", Address: p.To("checks", "page", p.Page), Chosen: p.Check == ""}
	for _, summary := range p.crawl.Checks {
		references, err := v.service.Inventory().References(v.ctx, p.crawl, summary.Check)
		if err != nil {
			return nil, err
		}
		if p.Page != "" {
			references = slices.DeleteFunc(slices.Clone(references), func(r archive.Reference) bool { return !slices.Contains(r.Pages, p.Page) })
		}
		if p.Check == "" || p.Check == summary.Check {
			chosen = append(chosen, references...)
		}
		name := listing.CheckName(summary.Check)
		all.Count += len(references)
		p.Checks = append(p.Checks, listChoice{
			Label: look.Heading(name), Address: p.To("checks", "page", p.Page, "check", string(summary.Check)),
			Count: len(references), Chosen: p.Check == summary.Check || len(p.crawl.Checks) == 1,
		})
		if shortfall := checkShortfall(summary); shortfall != "" {
			p.Shortfalls = append(p.Shortfalls, "The check of "+name+" is incomplete: "+shortfall+".")
		}
	}
	if len(p.Checks) > 1 {
		p.Checks = slices.Insert(p.Checks, 0, all)
	}
	return chosen, nil
}

// listByVerdict lists those with the verdict that the query names, or else with the worst that any has.
func (p *referencesPage) listByVerdict(v *visit, references []archive.Reference) {
	byVerdict := map[storage.Verdict][]archive.Reference{}
	for _, reference := range references {
		verdict := checked.VerdictOf(reference)
		byVerdict[verdict] = append(byVerdict[verdict], reference)
	}
	verdicts := checked.Verdicts()
	chosen := storage.Verdict(v.query.Get("verdict"))
	if !slices.Contains(verdicts, chosen) {
		chosen = verdicts[max(0, slices.IndexFunc(verdicts, func(verdict storage.Verdict) bool { return byVerdict[verdict] != nil }))]
	}
	for _, verdict := range verdicts {
		to := p.To("checks", "page", p.Page, "check", string(p.Check), "verdict", string(verdict))
		if verdict == chosen {
			p.List = stretchOf(byVerdict[verdict], v.placeIn("urls", referencesPerPage), to)
		}
		if verdict != checked.Unchecked || verdict == chosen || byVerdict[verdict] != nil {
			p.Verdicts = append(p.Verdicts, listChoice{verdictInWords(verdict).Label, to, len(byVerdict[verdict]), verdict == chosen})
		}
	}
}

// UsersOf returns the address of the list of all the pages that refer to a URL.
func (p *referencesPage) UsersOf(reference archive.Reference) string {
	return p.To("checks", "check", string(reference.Roles[0].Check()), "url", reference.URL)
}

// FirstUsers returns the pages that a reference's row names.
func (*referencesPage) FirstUsers(reference archive.Reference) []string {
	return reference.Pages[:min(len(reference.Pages), usersInRow)]
}

// RolesOf says what a URL is used as.
func (*referencesPage) RolesOf(reference archive.Reference) string {
	roles := make([]string, len(reference.Roles))
	for i, role := range reference.Roles {
		roles[i] = strings.ReplaceAll(string(role), "_", " ")
	}
	return look.Heading(textutil.List(roles))
}

// VerdictOn gives a reference's verdict with its reason.
func (p *referencesPage) VerdictOn(reference archive.Reference) status {
	verdict := verdictInWords(checked.VerdictOf(reference))
	verdict.Detail = "The check ended before it got this far."
	if result := reference.Result; result != nil {
		verdict.Detail = cmp.Or(p.Site.describeFailure(result.Reason, result.Detail), look.Sentence(statusInWords(result.Status)))
	}
	return verdict
}
