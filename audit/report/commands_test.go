package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// twiceCrawledAs has a site with a segment under some key.
func twiceCrawledAs(t *testing.T, key string) *fixture {
	t.Helper()
	f := &fixture{t: t, store: memory.New()}
	crawler, err := sitewalk.New(f.store, sitewalk.Options{})
	must(t, err)
	for range 2 {
		f.crawl, err = crawler.With(sitewalk.Wiring{Transport: New(t, twoTopics()).Transport()}).CrawlAs(t.Context(), key, home)
		must(t, err)
		f.auditedBy(onEveryPage("test.a", audit.Error, 1))
	}
	_, err = segment.Add(t.Context(), f.store, key, segment.Segment{Name: "All of it", Patterns: []string{"/"}})
	must(t, err)
	return f
}

// commandsOf returns those in the markup and the data of a report that has had to leave much out.
func commandsOf(f *fixture, options Options) (all []string) {
	tight := defaultLimits()
	tight.pages, tight.findings = 2, 2
	d := f.reportWith(options, tight)
	for _, code := range d.named("code") {
		if text := code.LastChild.Data; strings.HasPrefix(text, "sitewalk ") {
			all = append(all, text)
		}
	}
	embedded := d.data()
	others := []string{embedded.Commands.Findings, embedded.Commands.Pages, embedded.Commands.FixFlags}
	for _, part := range embedded.Parts {
		others = append(others, part.Command)
	}
	for _, command := range others {
		if command != "" {
			all = append(all, command)
		}
	}
	return all
}

func TestEveryCommandNamesTheSiteAndTheCrawl(t *testing.T) {
	f := twiceCrawledAs(t, "Ann's $shop")
	all := commandsOf(f, Options{})
	for _, command := range all {
		if !strings.HasSuffix(command, ` --site 'Ann'\''s $shop' --crawl 2`) {
			t.Errorf("it suggests %s", command)
		}
	}
	listed := strings.Join(all, "\n")
	for _, want := range []string{"audit --check", "export pages", "export findings", "--topic N", "findings --segment 'All of it'"} {
		if !strings.Contains(listed, want) {
			t.Errorf("it lacks %q among:\n%s", want, listed)
		}
	}
	part := strings.Join(commandsOf(f, Options{Filter: segment.Filter{Segment: "all of it"}}), "\n")
	if !strings.Contains(part, "export findings --segment 'All of it' --site") {
		t.Errorf("the report on a part suggests:\n%s", part)
	}
}

func TestNoCommandIsWrittenAroundTheHelper(t *testing.T) {
	// The script completes this one with the flags in the data.
	bare := regexp.MustCompile("(<code>|[`\"])sitewalk (?:[^f]|f[^i]|fi[^x])")
	for _, folder := range []string{"templates", "scripts"} {
		entries, err := files.ReadDir(folder)
		must(t, err)
		for _, entry := range entries {
			if content, _ := files.ReadFile(folder + "/" + entry.Name()); bare.Match(content) {
				t.Errorf("%s has a command of its own", entry.Name())
			}
		}
	}
}

func TestAHiddenKeyIsInNoCommand(t *testing.T) {
	f := twiceCrawledAs(t, "customer-17/site.example")
	if all := commandsOf(f, Options{NoCommands: true}); all != nil {
		t.Errorf("it suggests %q", all)
	}
	named := Options{Name: "The shop", BackURL: "./"}
	if strings.Contains(f.reportWith(named, defaultLimits()).source, "customer-17") {
		t.Error("the key is in the report")
	}
	if got := f.reportWith(named, defaultLimits()).data().Commands.FixFlags; got != "--reach shown --crawl 2" {
		t.Errorf("without a FixURL, the command to open a fix has %q", got)
	}
}

func TestASummarysCommandIsWholeOrLeftOut(t *testing.T) {
	for key, want := range map[string]bool{"my shop": true, "my`shop": false} {
		f := twiceCrawledAs(t, key)
		var out strings.Builder
		_, err := WriteMarkdown(t.Context(), &out, f.store, f.crawl, PipelineOptions{})
		must(t, err)
		if strings.Contains(out.String(), "`sitewalk findings ID --site 'my") != want {
			t.Errorf("for %s it wrote:\n%s", key, &out)
		}
	}
}
