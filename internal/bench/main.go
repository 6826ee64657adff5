//go:build unix

// Command bench measures sitewalk against other programs and against itself at other sizes.
//
//	go run . [-rounds N] [-only NAME,...] http://127.0.0.1:PORT/
//
// The URL is that of a real site served from loopback. Each job runs in a process of its own, the jobs
// of a comparison take turns, and its table has the medians. The module's tests compare sitewalk's results
// with those of other implementations.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

type comparison struct {
	name string
	run  func(*bench, context.Context) error
}

var comparisons = []comparison{
	{"site", (*bench).compareOnSite},
	{"wcxb", (*bench).compareOnHeavyPages},
	{"scale", (*bench).compareSiteSizes},
	{"graph", (*bench).compareGraphs},
	{"duplicates", (*bench).compareDuplicates},
	{"fleet", (*bench).compareWithPoliteness},
	{"checks", (*bench).compareChecks},
	{"source", (*bench).compareSourceReads},
	{"links", (*bench).compareOnManyLinks},
}

// onRequest are the comparisons that take too long to run unless they are named.
var onRequest = []comparison{{"million", (*bench).crawlAMillion}}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 3, "how often to run each job")
	only := flag.String("only", "", "run just these of site, wcxb, scale, graph, duplicates, fleet, checks, source, links and million")
	child := flag.String("child", "", "do one job in this process; for the command's own use")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *child != "" {
		err = runChild(ctx, *child)
	} else {
		err = run(ctx, flag.Arg(0), max(*rounds, 1), *only)
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, site string, rounds int, only string) (err error) {
	chosen := comparisons
	if only != "" {
		chosen = nil
		all := slices.Concat(comparisons, onRequest)
		for name := range strings.SplitSeq(only, ",") {
			i := slices.IndexFunc(all, func(c comparison) bool { return c.name == name })
			if i < 0 {
				return fmt.Errorf("there is no comparison named %q", name)
			}
			chosen = append(chosen, all[i])
		}
	}
	b := &bench{site: site, rounds: rounds}
	if b.folder, err = os.MkdirTemp("", "sitewalk-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.folder)) }()
	if b.command, err = buildCommand(ctx, b.folder); err != nil {
		return err
	}
	for _, c := range chosen {
		if err := c.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func onLoopback(site string) (string, error) {
	site, err := urls.Normalize(site)
	if err != nil {
		return "", err
	}
	if addr, err := netip.ParseAddr(urls.Hostname(site)); err != nil || !addr.IsLoopback() {
		return "", errors.New("the site must be on a loopback address: this is too much load for anyone else's")
	}
	return site, nil
}

// bench is what the comparisons share. Its own process stays small, since a child's peak memory counts its parent's.
type bench struct {
	site            string
	rounds          int
	folder, command string
}

// job is a row of a table.
type job struct {
	name string
	run  func(context.Context) (result, error)
}

// timing leaves out the making of a job's input, which a result's cpu and peakBytes count.
type timing struct {
	Pages int
	Took  time.Duration
}

type result struct {
	timing
	cpu                  time.Duration
	peakBytes, fileBytes int64
}

// measure runs a process, and decodes the JSON that it prints into printed, unless that is nil.
// One that ends with an error is measured all the same.
func measure(child *exec.Cmd, printed any) (result, error) {
	var output bytes.Buffer
	if printed != nil {
		child.Stdout = &output
	}
	child.Stderr = os.Stderr
	start := time.Now()
	err := child.Run()
	state := child.ProcessState
	if state == nil {
		return result{}, err
	}
	measured := result{timing: timing{Took: time.Since(start)}, cpu: state.UserTime() + state.SystemTime(), peakBytes: peakBytes(state)}
	if err != nil || printed == nil {
		return measured, err
	}
	return measured, json.Unmarshal(output.Bytes(), printed)
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak
}

// table runs jobs in turns and prints them. For each it returns the run of median time, with the highest peak of any.
func (b *bench) table(ctx context.Context, title string, jobs ...job) ([]result, error) {
	runs := make([][]result, len(jobs))
	for range b.rounds {
		for i, job := range jobs {
			result, err := job.run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", job.name, err)
			}
			runs[i] = append(runs[i], result)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\tpages\ttime\trange\tCPU\thighest peak\tdatabase\n", title)
	medians := make([]result, len(jobs))
	for i, runs := range runs {
		slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.Took, b.Took) })
		median := runs[len(runs)/2]
		database := ""
		for _, run := range runs {
			median.peakBytes = max(median.peakBytes, run.peakBytes)
		}
		medians[i] = median
		if median.fileBytes > 0 {
			database = fmt.Sprintf("%.0f MB", float64(median.fileBytes)/1e6)
		}
		fmt.Fprintf(table, "%s\t%d\t%.2f s\t%.2f-%.2f s\t%.1f s\t%.0f MB\t%s\n", jobs[i].name, median.Pages, median.Took.Seconds(),
			runs[0].Took.Seconds(), runs[len(runs)-1].Took.Seconds(), median.cpu.Seconds(), float64(median.peakBytes)/1e6, database)
	}
	return medians, table.Flush()
}

func printRatio(meaning string, of, to time.Duration) {
	fmt.Printf("%6.2f  %s\n", of.Seconds()/to.Seconds(), meaning)
}

// task is a job that this program does in a child process.
type task struct {
	Kind    taskKind
	Sites   []string
	Pages   int
	Shallow bool
	Copies  bool
	Profile sitewalk.Profile
	File    string
}

type taskKind int

const (
	collyTask taskKind = iota
	graphTask
	gonumTask
	duplicatesTask
	fleetTask
	checksTask
)

// timed is for work that returns how many pages it did.
func timed(do func() (int, error)) (timing, error) {
	start := time.Now()
	pages, err := do()
	return timing{pages, time.Since(start)}, err
}

func (t task) run(ctx context.Context) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	encoded, _ := json.Marshal(t) // It is plain data.
	var own timing
	measured, err := measure(exec.CommandContext(ctx, self, "-child", string(encoded)), &own)
	measured.timing = own
	return measured, err
}

func runChild(ctx context.Context, encoded string) (err error) {
	var t task
	if err := json.Unmarshal([]byte(encoded), &t); err != nil {
		return err
	}
	var own timing
	switch t.Kind {
	case collyTask:
		own, err = timed(func() (int, error) { return readWithColly(ctx, t.Sites[0], t.Shallow) })
	case graphTask:
		own, err = measureGraph(t.Pages)
	case gonumTask:
		own, err = rankWithGonum(t.Pages)
	case duplicatesTask:
		own, err = groupPages(t.Pages, t.Copies)
	case fleetTask:
		own, err = timed(func() (int, error) {
			return withStore(ctx, t.File, func(store storage.Storage) (int, error) { return crawlTogether(ctx, store, t.Profile, t.Sites) })
		})
	case checksTask:
		own, err = withStore(ctx, t.File, func(store storage.Storage) (timing, error) { return crawlAndCheck(ctx, store, t.Sites[0]) })
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(own)
}
