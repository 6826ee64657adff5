package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
)

// DamageAdvice says what to do about a site whose record cannot be read.
const DamageAdvice = `"sitewalk site add URL --site KEY" restores it with its crawls, and "sitewalk site remove" deletes it`

// Settings puts a site's settings in words.
func Settings(settings service.Settings) string {
	options, _ := settings.Options.Resolve() // The service has checked them.
	pages, cadence := "any number of pages", "on request"
	if options.MaxPages != sitewalk.NoLimit {
		pages = "up to " + textutil.Plural(options.MaxPages, "page")
	}
	if settings.CadenceDays == 1 {
		cadence = "daily"
	} else if settings.CadenceDays > 1 {
		cadence = "every " + textutil.Plural(settings.CadenceDays, "day")
	}
	text := string(options.Profile) + " of " + pages + ", " + cadence
	if options.MaxTextBytes != sitewalk.NoLimit {
		text += ", keeping " + textutil.Plural(options.MaxTextBytes, "byte") + " of each page's text"
	}
	if options.IgnoreRobots {
		text += ", ignoring robots.txt"
	}
	if options.Refetch {
		text += ", reading every page in full"
	}
	if patterns := len(options.Include) + len(options.Exclude); patterns > 0 {
		text += ", narrowed by " + textutil.Plural(patterns, "pattern")
	}
	if len(options.Check) > 0 {
		text += ", checking " + listing.CheckNames(options.Check)
	}
	return text + alertKinds(settings.Alerts)
}

// SiteRow has the pages and problem of the job under way, or else of the last. The site's diagnosis may be nil.
func SiteRow(site *service.Site, found *diagnosis.Diagnosis) []string {
	if site.Damage != "" {
		problem := fmt.Sprintf("its record cannot be read (%s); %s", site.Damage, DamageAdvice)
		return []string{site.Key, "-", string(site.State()), "-", "-", "-", "-", problem}
	}
	pages, problem := "-", ""
	if job, last := site.Job, site.Last; job != nil {
		pages = textutil.Number(job.Counts.OK - job.UtilityPages)
		if job.Pass == "" { // Which are utility pages is not known yet.
			pages = textutil.Plural(job.Counts.OK, "URL") + " read"
		}
		problem = job.Problem
	} else if last != nil {
		pages = textutil.Number(last.Counts.OK - last.UtilityPages)
		problem = last.Problem
		if last.Cancelled {
			problem = cmp.Or(problem, "cancelled")
		}
	}
	if found != nil {
		problem = siteFailure(site, found)
	}
	if pause := site.Pause(); pause != nil {
		problem = listing.Pause(*pause)
	} else if at := site.NextTry(); !at.IsZero() {
		problem = strings.TrimSuffix("next try at "+at.Local().Format(time.DateTime)+": "+problem, ": ")
	}
	return []string{
		site.Key, Settings(site.Settings), string(site.State()), pages,
		Time(site.LastCrawlAt), Time(site.Next(service.JobCrawl)), Time(site.Next(service.JobRead)), problem,
	}
}
