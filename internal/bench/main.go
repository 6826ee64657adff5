//go:build unix

// Command bench times sitewalk against colly on a site served from loopback.
//
//	go run . [-rounds N] http://127.0.0.1:PORT/
//
// Each crawl runs in a process of its own, in turns, and the table has the medians.
// The module's tests compare sitewalk's results with those of other implementations.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 3, "how often to run each crawler")
	only := flag.String("only", "", "run just this crawler, in this process, and print its page count")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), *rounds, *only); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, site string, rounds int, only string) error {
	site, err := urls.Normalize(site)
	if err != nil {
		return err
	}
	if addr, err := netip.ParseAddr(urls.Hostname(site)); err != nil || !addr.IsLoopback() {
		return errors.New("the site must be on a loopback address: this is too much load for anyone else's")
	}
	if only != "" {
		i := slices.IndexFunc(crawlers, func(c crawler) bool { return c.name == only })
		if i < 0 {
			return fmt.Errorf("there is no crawler named %q", only)
		}
		pages, err := crawlers[i].crawl(ctx, site)
		fmt.Println(pages)
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	results := make([][]result, len(crawlers))
	for range max(rounds, 1) {
		for i, crawler := range crawlers {
			result, err := measure(exec.CommandContext(ctx, self, "-only", crawler.name, site))
			if err != nil {
				return fmt.Errorf("%s: %w", crawler.name, err)
			}
			results[i] = append(results[i], result)
		}
	}
	return report(results)
}

type result struct {
	output    string
	wall, cpu time.Duration
	peakBytes int64
}

func measure(child *exec.Cmd) (result, error) {
	child.Stderr = os.Stderr
	start := time.Now()
	output, err := child.Output()
	if err != nil {
		return result{}, err
	}
	state := child.ProcessState
	return result{strings.TrimSpace(string(output)), time.Since(start), state.UserTime() + state.SystemTime(), peakBytes(state)}, nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak
}

func report(results [][]result) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "crawler\tpages\ttime\trange\tCPU\tpeak memory\tspeed against colly")
	var baseline time.Duration
	for i, runs := range results {
		slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.wall, b.wall) })
		median := runs[len(runs)/2]
		baseline = cmp.Or(baseline, median.wall)
		fmt.Fprintf(table, "%s\t%s\t%.1f s\t%.1f-%.1f s\t%.1f s\t%d MB\t%.2f\n", crawlers[i].name, median.output, median.wall.Seconds(),
			runs[0].wall.Seconds(), runs[len(runs)-1].wall.Seconds(), median.cpu.Seconds(), median.peakBytes/1e6, baseline.Seconds()/median.wall.Seconds())
	}
	return table.Flush()
}
