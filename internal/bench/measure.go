//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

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

// measure runs a process, and decodes the JSON that it prints.
func measure[T any](child *exec.Cmd, printed *T) (result, error) {
	child.Stderr = os.Stderr
	start := time.Now()
	output, err := child.Output()
	if err != nil {
		return result{}, err
	}
	state := child.ProcessState
	measured := result{timing: timing{Took: time.Since(start)}, cpu: state.UserTime() + state.SystemTime(), peakBytes: peakBytes(state)}
	return measured, json.Unmarshal(output, printed)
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

// printRatio prints one time as a multiple of another.
func printRatio(meaning string, of, to time.Duration) {
	fmt.Printf("%6.2f  %s\n", of.Seconds()/to.Seconds(), meaning)
}
