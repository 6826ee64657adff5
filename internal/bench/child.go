//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/sitewalk-go/sitewalk"
)

// order is a job for this program to do in another process.
type order struct {
	Work    work
	Sites   []string
	Pages   int
	Copies  bool
	Profile sitewalk.Profile
	File    string
}

type work string

const (
	workColly      work = "colly"
	workGraph      work = "graph"
	workGonum      work = "gonum"
	workDuplicates work = "duplicates"
	workFleet      work = "fleet"
)

// answer is what that process prints.
type answer struct {
	Pages int
	Took  time.Duration
}

// timed is for work that returns how many pages it did.
func timed(do func() (int, error)) (answer, error) {
	start := time.Now()
	pages, err := do()
	return answer{pages, time.Since(start)}, err
}

func (o order) run(ctx context.Context) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	encoded, _ := json.Marshal(o) // It is plain data.
	var output bytes.Buffer
	child := exec.CommandContext(ctx, self, "-child", string(encoded))
	child.Stdout = &output
	measured, err := measure(child)
	if err != nil {
		return result{}, err
	}
	var a answer
	err = json.Unmarshal(output.Bytes(), &a)
	measured.pages, measured.took = a.Pages, a.Took
	return measured, err
}

func runChild(ctx context.Context, encoded string) error {
	var o order
	if err := json.Unmarshal([]byte(encoded), &o); err != nil {
		return err
	}
	a, err := o.do(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(a)
}

func (o order) do(ctx context.Context) (answer, error) {
	switch o.Work {
	case workColly:
		return timed(func() (int, error) { return readWithColly(ctx, o.Sites[0]) })
	case workGraph:
		return measureGraph(o.Pages)
	case workGonum:
		return rankWithGonum(o.Pages)
	case workDuplicates:
		return groupPages(o.Pages, o.Copies)
	case workFleet:
		return timed(func() (int, error) { return crawlTogether(ctx, o.File, o.Profile, o.Sites) })
	}
	return answer{}, fmt.Errorf("there is no work named %q", o.Work)
}
