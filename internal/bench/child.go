//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"time"

	"github.com/sitewalk-go/sitewalk"
)

// task is a job that this program does in a child process.
type task struct {
	Kind    taskKind
	Sites   []string
	Pages   int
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

// runChild does a task and prints its timing.
func runChild(ctx context.Context, encoded string) error {
	var t task
	if err := json.Unmarshal([]byte(encoded), &t); err != nil {
		return err
	}
	own, err := t.do(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(own)
}

func (t task) do(ctx context.Context) (timing, error) {
	switch t.Kind {
	case collyTask:
		return timed(func() (int, error) { return readWithColly(ctx, t.Sites[0]) })
	case graphTask:
		return measureGraph(t.Pages)
	case gonumTask:
		return rankWithGonum(t.Pages)
	case duplicatesTask:
		return groupPages(t.Pages, t.Copies)
	default:
		return timed(func() (int, error) { return crawlTogether(ctx, t.File, t.Profile, t.Sites) })
	}
}
