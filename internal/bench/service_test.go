//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

// BenchmarkService reports what a worker and its PostgreSQL spend: on each page of the site in SITEWALK_BENCH_SITE,
// on each site however small, and on each second of keeping 10,000 sites that are not due.
func BenchmarkService(b *testing.B) {
	site := testsite.RealSite(b, "SITEWALK_BENCH_SITE")
	command := must(buildCommand(b.Context(), b.TempDir()))(b)
	for _, profile := range []sitewalk.Profile{sitewalk.ProfileAudit, sitewalk.ProfileInventory} {
		b.Run("page/"+string(profile), func(b *testing.B) {
			for b.Loop() {
				f := newFleet(b, command)
				f.add(site, sitewalk.Options{Profile: profile, Gap: sitewalk.NoLimit})
				f.work(1).report(b, "first")
				must(f.Start(b.Context(), site))(b)
				f.work(1).report(b, "again")
			}
		})
	}
	b.Run("site", func(b *testing.B) {
		for b.Loop() {
			f := newFleet(b, command)
			for range 200 {
				server := httptest.NewServer(testsite.HTML("<h1>Home"))
				b.Cleanup(server.Close)
				f.add(server.URL, sitewalk.Options{})
			}
			f.work(200).report(b, "first")
		}
	})
	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			f := newFleet(b, command)
			for i := range 10_000 {
				url := fmt.Sprint(site, "site", i)
				f.add(url, sitewalk.Options{})
				must(f.Cancel(b.Context(), url))(b)
			}
			f.idle(b, "worker")
			f.idle(b, "serve", "--listen", "127.0.0.1:0") // It calls Service.Run.
		}
	})
}

// fleet is a PostgreSQL server, and a service on it that only the worker command runs.
type fleet struct {
	*service.Service
	b           *testing.B
	command, db string
	pool        *pgxpool.Pool
}

func newFleet(b *testing.B, command string) *fleet {
	f := &fleet{b: b, command: command, db: pgtest.Start(b).URL()}
	f.pool = must(pgxpool.New(b.Context(), f.db))(b)
	b.Cleanup(f.pool.Close)
	f.Service = must(service.New(must(postgres.Open(b.Context(), f.pool, postgres.Config{}))(b),
		service.Config{AllowPrivateSites: true}))(b)
	return f
}

func (f *fleet) add(url string, options sitewalk.Options) {
	must(f.Add(f.b.Context(), url, url, service.Settings{Options: options, CadenceDays: 1}))(f.b)
}

// cost is what was spent on some pages or seconds.
type cost struct {
	units            int
	worker, database time.Duration
	stored, peak     int64
}

func (c cost) report(b *testing.B, name string) {
	n := float64(c.units)
	b.ReportMetric(c.worker.Seconds()*1000/n, name+"-worker-ms")
	b.ReportMetric(c.database.Seconds()*1000/n, name+"-postgres-ms")
	b.ReportMetric(float64(c.stored)/1000/n, name+"-stored-kB")
	b.ReportMetric(float64(c.peak)/1e6, name+"-peak-MB")
}

// work returns the cost of the pages of so many jobs.
func (f *fleet) work(jobs int) cost {
	return f.spend([]string{"worker"}, func(log *bufio.Scanner, _ string) (pages int) {
		for jobs > 0 && log.Scan() {
			var line struct {
				Msg, Level string
				Pages      int
			}
			must(0, json.Unmarshal(log.Bytes(), &line))(f.b)
			if line.Level == "ERROR" {
				f.b.Fatal(log.Text())
			}
			if line.Msg == "job ended" {
				jobs--
				pages += line.Pages
			}
		}
		if jobs > 0 || pages == 0 {
			f.b.Fatalf("%d jobs are left, after %d pages", jobs, pages)
		}
		return pages
	})
}

// idle reports the cost of a command's start, at which it reads every site, and then that of a second. The second has its
// share of the next such reading, ten minutes later, which is taken to cost as much as the whole start.
func (f *fleet) idle(b *testing.B, args ...string) {
	const settling, watched, betweenSurveys = 10 * time.Second, time.Minute, 10 * time.Minute
	database := f.databaseCPU()
	f.spend(args, func(_ *bufio.Scanner, pid string) int {
		after := func(wait time.Duration) cost {
			time.Sleep(wait)
			_, worker := processStat(pid)
			return cost{worker: worker, database: f.databaseCPU() - database}
		}
		start, end := after(settling), after(watched)
		report := func(name string, start, end time.Duration) {
			b.ReportMetric(start.Seconds()*1000, "start-"+name)
			b.ReportMetric(((end-start).Seconds()/watched.Seconds()+start.Seconds()/betweenSurveys.Seconds())*1000, "idle-"+name)
		}
		report(args[0]+"-ms", start.worker, end.worker)
		report(args[0]+"-postgres-ms", start.database, end.database)
		return 0
	})
}

// spend runs a command until the function returns how many units of work it has done.
func (f *fleet) spend(args []string, until func(log *bufio.Scanner, pid string) int) (c cost) {
	size, cpu := f.databaseSize(), f.databaseCPU()
	worker := exec.CommandContext(f.b.Context(), f.command, append(args, "--json", "--db", f.db)...)
	log := must(worker.StderrPipe())(f.b)
	must(0, worker.Start())(f.b)
	c.units = until(bufio.NewScanner(log), strconv.Itoa(worker.Process.Pid))
	must(0, worker.Process.Signal(syscall.SIGTERM))(f.b)
	must(0, worker.Wait())(f.b)
	c.worker, c.peak = worker.ProcessState.UserTime()+worker.ProcessState.SystemTime(), peakBytes(worker.ProcessState)
	must(f.pool.Exec(f.b.Context(), "VACUUM ANALYZE"))(f.b) // The server would soon do it by itself.
	c.database = f.databaseCPU() - cpu
	c.stored = f.databaseSize() - size
	return c
}

func (f *fleet) databaseSize() (size int64) {
	must(0, f.pool.QueryRow(f.b.Context(), "SELECT pg_database_size(current_database())").Scan(&size))(f.b)
	return size
}

// databaseCPU returns the processor time of all the server's processes, living and ended.
func (f *fleet) databaseCPU() (total time.Duration) {
	var backend int
	must(0, f.pool.QueryRow(f.b.Context(), "SELECT pg_backend_pid()").Scan(&backend))(f.b)
	server, _ := processStat(strconv.Itoa(backend))
	for _, entry := range must(os.ReadDir("/proc"))(f.b) {
		if parent, cpu := processStat(entry.Name()); parent == server || entry.Name() == server {
			total += cpu
		}
	}
	return total
}

// processStat returns a process's parent, and the time that it and its ended children have used.
func processStat(pid string) (parent string, cpu time.Duration) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return "", 0
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	for _, field := range fields[11:15] {
		ticks, _ := strconv.Atoi(field) // The kernel writes numbers.
		cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	return fields[1], cpu
}
