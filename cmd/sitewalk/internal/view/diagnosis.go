package view

import (
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service"
)

// Failure says why a crawl read nothing, and what to change in the command.
func Failure(found *diagnosis.Diagnosis) string {
	hints := map[diagnosis.Step]string{
		diagnosis.StepUseURL:       "Try: sitewalk crawl " + listing.ShellWord(found.URL),
		diagnosis.StepIgnoreRobots: "--ignore-robots crawls a site of your own.",
	}
	flags := map[diagnosis.Cause]string{
		diagnosis.NeedsLogin: " --header sends them.", diagnosis.PrivateAddress: " --allow-private does that.",
	}
	return explain(found) + flags[found.Cause] + firstHint(found, hints)
}

// siteFailure is [Failure] for a site that has been added.
func siteFailure(site *service.Site, found *diagnosis.Diagnosis) string {
	key := listing.ShellWord(site.Key)
	return explain(found) + firstHint(found, map[diagnosis.Step]string{
		diagnosis.StepUseURL:       "Try: sitewalk site set " + key + " --url " + listing.ShellWord(found.URL),
		diagnosis.StepEditURL:      "To correct it: sitewalk site set " + key + " --url URL",
		diagnosis.StepRetry:        "To try now: sitewalk site crawl " + key,
		diagnosis.StepIgnoreRobots: "Or, for your own site: sitewalk site set " + key + " --ignore-robots",
		diagnosis.StepVerify:       "To begin: sitewalk domain challenge " + listing.ShellWord(urls.Hostname(site.URL)) + " --site " + key,
	})
}

func explain(found *diagnosis.Diagnosis) string {
	problem := found.Problem
	if found.Internal != "" {
		problem += " (" + found.Internal + ")"
	}
	return problem + ". " + found.Advice
}

// firstHint returns, after a space, the hint of the first step that has one.
func firstHint(found *diagnosis.Diagnosis, hints map[diagnosis.Step]string) string {
	for _, step := range found.Steps {
		if hint := hints[step]; hint != "" {
			return " " + hint
		}
	}
	return ""
}
