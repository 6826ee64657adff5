package report

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/segment"
)

// commands writes those that a report suggests, ready for a shell. They name no database, as the file may be sent to anyone.
// The zero value writes each as "".
type commands struct {
	// crawl has the flags that choose the site and the crawl, and part those of the report's filter.
	crawl, part string
}

func newCommands(result *audit.Result, filter segment.Filter, name string) commands {
	c := commands{crawl: fmt.Sprintf(" --crawl %d", result.Crawl)}
	if name == result.Site { // A key that is not shown may say more than the name does, such as whose customer it is.
		c.crawl = " --site " + listing.ShellWord(result.Site) + c.crawl
	}
	if filter.Template != "" {
		c.part += " --template " + listing.ShellWord(filter.Template)
	}
	if filter.Segment != "" {
		c.part += " --segment " + listing.ShellWord(filter.Segment)
	}
	return c
}

// onCrawl completes the words of a command, which must be quoted already.
func (c commands) onCrawl(words string) string {
	if c.crawl == "" {
		return ""
	}
	return "sitewalk " + words + c.crawl
}

// onPart is onCrawl for a command that takes a filter.
func (c commands) onPart(words string) string { return c.onCrawl(words + c.part) }

type packedCommands struct {
	Findings string `json:"findings,omitempty"`
	Pages    string `json:"pages,omitempty"`
	// FixFlags follow "sitewalk fix open ID".
	FixFlags string `json:"fixFlags,omitempty"`
}

func packCommands(s *site) packedCommands {
	packed := packedCommands{Findings: s.commands.onPart("export findings"), Pages: s.commands.onPart("export pages")}
	if s.commands.crawl != "" && s.crawl.Preview == nil { // A fix follows a site at its own address.
		packed.FixFlags = "--reach shown" + s.commands.part + s.commands.crawl
	}
	return packed
}
