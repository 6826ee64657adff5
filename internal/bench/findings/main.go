// Findings audits each page of the WCXB benchmark as a crawl of its own, so that the findings can be judged from the source.
// It prints a count by rule, and writes the findings, or a sample of each rule's, to a file of tab-separated values.
//
//	go -C internal/bench run ./findings -wcxb DIR -o all.tsv
//	go -C internal/bench run ./findings -from all.tsv -rules 'image.*,link.*' -seed 1 -o sample.tsv
//
// The pages link to real hosts. Every request is answered from memory, and none leaves the process.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

type options struct {
	wcxb, from, output string
	rules, pages       string
	seed               uint64
	size               int
}

func main() {
	var o options
	flag.StringVar(&o.wcxb, "wcxb", os.Getenv("SITEWALK_WCXB"), "the `folder` that has html and ground-truth in it")
	flag.StringVar(&o.from, "from", "", "read the findings from the `file` of an earlier run, and audit nothing")
	flag.StringVar(&o.output, "o", "findings.tsv", "the `file` to write")
	flag.StringVar(&o.rules, "rules", "*", "the rules to keep, as `patterns` with commas between")
	flag.StringVar(&o.pages, "pages", "*", "the IDs of the pages to audit, as `patterns` with commas between")
	flag.Uint64Var(&o.seed, "seed", 0, "write only the sample that this `number` draws; 0 writes every finding")
	flag.IntVar(&o.size, "size", 30, "how many findings of each rule a sample has")
	flag.Parse()
	if err := run(context.Background(), o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "findings:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, counts io.Writer) error {
	found, err := load(ctx, o)
	if err != nil {
		return err
	}
	byRule := map[string][]finding{}
	for _, f := range found {
		if matches(o.rules, f.rule) {
			byRule[f.rule] = append(byRule[f.rule], f)
		}
	}
	var kept []finding
	fmt.Fprintln(counts, "rule\tfindings\tpages")
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		all := byRule[rule]
		fmt.Fprintf(counts, "%s\t%d\t%d\n", rule, len(all), countPages(all))
		if o.seed != 0 {
			all = sample(all, o.seed, o.size)
		}
		kept = append(kept, all...)
	}
	return writeFindings(o.output, kept)
}

func load(ctx context.Context, o options) ([]finding, error) {
	switch {
	case o.size < 1:
		return nil, errors.New("-size must be at least 1")
	case o.from != "":
		return readFindings(o.from)
	case o.wcxb == "":
		return nil, errors.New("give -wcxb or -from")
	}
	return auditPages(ctx, o.wcxb, o.pages)
}

// matches reports whether a name fits one of some patterns with commas between.
func matches(patterns, name string) bool {
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
		return matched
	})
}
