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
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// comparison is one table.
type comparison struct {
	name string
	run  func(*bench, context.Context) error
}

var comparisons = []comparison{
	{"site", (*bench).compareOnSite},
	{"scale", (*bench).compareSiteSizes},
	{"graph", (*bench).compareGraphs},
	{"duplicates", (*bench).compareDuplicates},
	{"fleet", (*bench).compareWithPoliteness},
}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 3, "how often to run each job")
	only := flag.String("only", "", "run just these of site, scale, graph, duplicates and fleet")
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
	chosen, err := choose(only)
	if err != nil {
		return err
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

func choose(only string) (chosen []comparison, err error) {
	if only == "" {
		return comparisons, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(comparisons, func(c comparison) bool { return c.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no comparison named %q", name)
		}
		chosen = append(chosen, comparisons[i])
	}
	return chosen, nil
}

// onLoopback normalises a site's URL.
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
