package audit

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/rules"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Severity is how bad a finding is. It is a string with the methods Valid() bool and AtLeast(Severity) bool.
type Severity = engine.Severity

// The severities, worst first.
const (
	Error   = engine.Error   // "error"
	Warning = engine.Warning // "warning"
	Notice  = engine.Notice  // "notice"
)

// Rule is one check. ID, Severity, Title and Check are required. The built-in rules have no other fields than these.
//
//   - ID string: a group and a name in lower case, such as "link.broken". Findings, fixes and waivers are stored under
//     it, so it should never change.
//   - Severity Severity: that of its findings, unless one gives its own.
//   - Title, When, Why, Fix string: the fault in a few words, what makes it fire, what harm that does, and what to do.
//   - Check func(*Pass): called once for each audit, to report faults or ask to be shown pages. Keep any state in its
//     own variables, as audits can run at the same time.
//   - Thresholds []string: the JSON names of the [Thresholds] that it uses.
//   - Local bool: a finding's URL and Target are enough to judge it. Then [Auditor.Recheck] or an incomplete crawl can
//     show that it is fixed; otherwise only a complete crawl can.
//   - Minimal bool: it needs no more than sitewalk.KeepMinimal keeps. If not, it is unknown on such a crawl.
//   - NeedsVitals bool: it reads Core Web Vitals, and so runs again once they are measured; see [Auditor.Incremental].
//   - NeedsCheck [storage.Check]: it reads the results of that check. On a crawl without it, it is not run and is
//     [RuleUnchecked]. The Target of its faults is a [Reference], so a recheck asks about that by the check.
//   - NeedsHreflang bool: it reads hreflang links, which sitemaps can declare too. Its findings are not called fixed while a
//     sitemap cannot be read, nor by a recheck if the sitemaps have such links.
//   - NeedsLive [Live]: it judges parts of a site's set-up that a preview may not share. On one that does not, it is unknown.
//   - KeepOrder bool: its findings stay in the order reported, and are not sorted by link score.
//   - Utility bool: it judges utility URLs too, such as a login form: see [storage.Family]. Other rules are not shown those
//     pages, and what they report at such a URL is dropped.
//
// The other fields help to tell whether a finding is new, and whether one that is no longer reported is fixed. The
// functions may be called when no page has been read, and cannot ask for pages or report. Their word counts even where the
// rule is unknown, so those of a rule that is not Minimal must allow for the empty fields of a minimal crawl.
//
//   - Pairwise bool: Target is another page that the finding's is too like. If the two become copies, it is still there.
//   - Change bool: it reports what has changed since the baseline, so its findings are new, and hold at a stand-in for a page.
//   - Event bool: it tells of something between two crawls that a third cannot show to be undone.
//   - NoContent bool: it fires on what answers 200 in place of a page. No other finding there is then called fixed.
//     With NeedsCheck, that goes for a reference, and the findings that have the same URL and Subject.
//   - ReadFiles bool: it judges a file only if a sitewalk.Reader has read it, so a crawl that did not resolves nothing there.
//   - FixedByLink bool: any link to the URL ends the fault, so a link from a page that the baseline read is enough to resolve it.
//   - AlsoJudges func(*Record) bool: it judges this page though that is not indexable, so the finding is not "not judged".
//   - StillPresent func(*Pass, *Record) bool: the fault is still at the URL, where another rule may have taken it over.
//   - FixedAtSource func(p *Pass, r *Record, target string) bool: the URL's record shows the fault gone, even if the URL
//     or the Target was not read.
//   - FixedAtTarget func(*Record) bool: the fault is that of linking to Target, whose answer ends it on every page.
type Rule = engine.Rule

// Live is a set of the parts of a site's set-up in which a preview can differ from the live site.
type Live = engine.Live

// The parts.
const (
	LiveServer   = engine.LiveServer   // TLS, speed and compression
	LiveScheme   = engine.LiveScheme   // whether pages are served over HTTPS
	LiveSitemaps = engine.LiveSitemaps // the sitemaps
	LiveRobots   = engine.LiveRobots   // robots.txt
)

// Pass is one rule's run over one crawl. Use it only in the rule's functions and those that they register, which all
// run on one goroutine. Rules share one reading of the crawl, so a rule does not loop over pages: it asks to be shown them.
//
//   - EachPage(func(*Page)) asks for every ok page, in order of URL. Only Check itself can ask. Utility pages are left
//     out, unless the rule sets Utility.
//   - EachIndexable(func(*Page)) asks for those whose content is worth judging: see Judged in [Record].
//   - Finally(func()) asks to be called once every page has been shown.
//   - Report(Fault) adds a finding. One with an earlier one's URL and Subject adds only its Use. Two different messages at one
//     URL need a Subject each, or the audit fails.
//   - Unknown(reason string, urls ...string) says that the rule cannot judge some URLs or, given none, the site. The
//     reason completes "unknown, because". Nothing that it covers is then called fixed or resolved, but by a [Rule]'s hook.
//     A utility URL or an action that the crawl skipped makes no rule unknown.
//   - Fail(error) ends the audit, unless the error is nil. Nothing is stored.
//
// These methods read, and end the audit if the store fails. Change nothing that they return.
//
//   - Context() and Crawl() return the audit's context and the crawl, which has what a [Page] lacks, such as HTML.
//   - Record(url) returns the [Record] of a normalised URL, or nil. Records() yields them all, in order of URL.
//   - OnSite(url) reports whether a URL's host is in scope, and LostContent(url) whether a stand-in has replaced its page.
//   - BaselinePages() yields a *storage.Page for each ok page of the baseline.
//   - Content(*storage.Page), RobotsText(storage.RobotsFile) and SitemapEntries(storage.SitemapFile) read a page's text
//     and details, a robots.txt and a sitemap, of the crawl or the baseline.
//   - References(*Page) returns the page's [Reference]s. CheckResult(url) returns the *storage.CheckResult of a URL, or nil
//     if no check asked about it, and CheckResults() yields them all.
//   - Vitals() returns the *vitals.Survey, or nil if there is none. The rule must set NeedsVitals.
//
// Its fields are:
//
//   - RuleID string, for a Check that rules share, and Home string: the homepage, or else the start URL.
//   - Options sitewalk.Options and Assessment storage.Assessment, the crawl's, and Thresholds, with defaults filled in.
//   - Baseline *archive.Crawl, the crawl to compare with or nil, and Recheck bool, which is true in [Auditor.Recheck].
//   - RecentFailures and FailedLinks string, empty or a phrase that names the known pages that the crawl failed to
//     read, and the failing URLs whose links it may have missed.
type Pass = engine.Pass

// Fault is what a rule reports. The audit makes a [Finding] of it. Its fields are strings:
//
//   - URL is where the fault is. Default: the page being shown; at other times it is required.
//   - Message says what it is, and is required. Evidence is what was seen there.
//   - Target is the other URL of the site, or the [Reference], on whose answer the fault depends, if any.
//   - Subject tells apart the rule's faults at one URL. It is part of a finding's identity, so it should hold nothing
//     that changes while the fault stays. Default: Target.
//   - Cause is any text that is equal for the faults that one edit fixes. Default: one cause for them all, whose ID is
//     the rule's. So give it for all of a rule's faults or for none. The audit joins the causes that share a page, a template
//     or a folder, and then names each by the first URL or “quotation” in its Message.
//   - PartOf is the [CauseID] of another cause that explains this whole cause. If the audit has that, the two are merged.
//   - Use names the link or other element that makes the fault, if a page can have several. The faults that follow at the same
//     URL with the same Subject are then not dropped, but counted and named by their Use in the first one's evidence.
//   - Severity, a [Severity], replaces the rule's if it is set.
//   - Region, a [storage.Region], is the part of the page that it is in, if known. A cause's summary can then name the footer.
//   - Check, a [storage.Check], is the one whose result for Target it rests on. Default: the rule's NeedsCheck.
type Fault = engine.Fault

// Record is what a crawl knows of one URL. All rules share it, so it must not be changed. It has the field URL, and
// embeds a *[storage.Page] that has no Header and always has a Graph. URLs that were not requested for the same reason,
// of which there can be a million, share one storage.Page with an empty URL.
//
//   - Final() returns the record at which its redirects end: itself if it has none, and nil if they leave the site.
//   - OK(), Fails() and Unread() report whether it is an ok page, ends at a broken URL, or ends at one that was not read.
//   - Locked() reports whether it fails only by asking for a login, and Utility() whether it belongs to a [storage.Family].
//   - Judged() reports whether it is an ok page, indexable, no utility page and not Abnormal. All these tests are false for nil.
//   - Index int is its place among the Records of a [Pass], for keeping state in a slice.
//   - Abnormal bool is true if it has a fault that explains all others: it is empty, a soft 404, an empty shell, a
//     binary file or a stub that refreshes to another page. It is false until the page has been shown.
//   - Linkers int counts the other pages that link to this very URL, and BestLinker *Record is the one with the highest
//     link score. Both leave out utility pages, and are known once every page has been shown.
//
// A file that a reader made a page of is no ok page here. Its outcome is not_html, and it has ReadAs set.
type Record = engine.Record

// Page is an ok page with all that was kept of it but its HTML. A rule must neither change nor keep it. It embeds a
// *[Record], and has Header http.Header, Text string, Links []Link and Details [storage.Details]. The details have the
// hreflang links of the page's sitemap entry too, with the Source "sitemap".
type Page = engine.Page

// Link is a link on a page. It embeds a [storage.Link], and has Target *Record, which is nil for a URL that the crawl
// has no record of, such as another site's or an image's.
type Link = engine.Link

// Reference is one use of an asset or of another site's URL on a page. Its fields are:
//
//   - URL string, and Role [storage.Role], whose Check method says which check covers it.
//   - Text string, an image's alt or a link's anchor, and Region [storage.Region].
//   - Loaded bool: it adds to the page's weight. Of the images in a srcset or a picture, one does.
//   - Result *[storage.CheckResult], which is nil if no check asked about it.
type Reference = engine.Reference

// Shared returns a fact that several rules need, and calls compute only for the first that asks in an audit. Facts are
// told apart by their type, so declare one for each. If it is first asked for in a Check, compute may ask to be shown
// pages, and fill the fact in as they come. It is never shown utility pages.
func Shared[T any](pass *Pass, compute func(*Pass) T) T { return engine.Shared(pass, compute) }

// CauseID returns the ID of the [Cause] under which a rule's faults with some Cause are listed. If the audit joins that
// with others, [Result.Select], fixes and waivers still take the ID.
func CauseID(rule, cause string) string { return engine.CauseID(rule, cause) }

// Rules returns the built-in rules.
func Rules() []Rule {
	all := rules.All()
	for i := range all {
		engine.Explain(&all[i])
	}
	return all
}

var ruleID = regexp.MustCompile(`^[a-z][a-z0-9-]{0,40}\.[a-z0-9][a-z0-9.-]{0,80}$`)

func checkRules(rules []Rule) error {
	for i, rule := range rules {
		var fault string
		switch {
		case !ruleID.MatchString(rule.ID):
			fault = `its ID must be a group and a name in lower case, such as "shop.no-price"`
		case slices.ContainsFunc(rules[:i], func(other Rule) bool { return other.ID == rule.ID }):
			fault = "there is another with that ID"
		case !rule.Severity.Valid():
			fault = fmt.Sprintf("its severity %q is not error, warning or notice", rule.Severity)
		case !slices.Contains([]storage.Check{"", storage.CheckAssets, storage.CheckOutside}, rule.NeedsCheck):
			fault = fmt.Sprintf("its check %q is not assets or outside", rule.NeedsCheck)
		case rule.Title == "" || rule.Check == nil:
			fault = "it needs a Title and a Check"
		default:
			continue
		}
		return fmt.Errorf("%w rule %q: %s", sitewalk.ErrInvalid, rule.ID, fault)
	}
	return nil
}
