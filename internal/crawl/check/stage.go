package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// saveEvery is how often results are stored, and so about as much work as a killed process loses.
const saveEvery = time.Second

var errOutOfTime = errors.New("the checks have used up their time")

// Stage is one run of some checks on a journal's crawl.
//
// A check that was interrupted goes on with what is left of the budget, and one that was stopped goes on with a new one.
// One that has a result for every URL starts again.
type Stage struct {
	Journal *journal.Journal
	// Finder's model has its utility pages marked.
	Finder *references.Finder
	Checks []storage.Check
	// Only, unless nil, has the URLs to check. The others stay unasked.
	Only map[string]bool
	// Budget is what the stage may spend, and CacheFor how long an outside URL that was alive is not asked again.
	Budget   storeio.CheckCost
	CacheFor time.Duration
	History  storeio.CheckHistory
	// MaxInFlight and MaxPerHost are the pace on the site's own hosts.
	MaxInFlight, MaxPerHost int
	// Connect is called if there are URLs to check. It is given a few on outside hosts, which have loaded or are to be checked.
	Connect func(ctx context.Context, landmarks []string) (Client, error)
	// Report is called on the goroutine that called Run, and may keep the summaries.
	Report func([]storage.CheckSummary)

	ledgers []*ledger
	history map[string]*storage.CheckResult
	spent   storeio.CheckCost
	// landmarks are for [Network.Prepare].
	landmarks []string
	// repeated is true if one of the checks starts again. The crawl's records are then older than what is asked for.
	repeated bool
}

// Run runs the checks, and commits their results and summaries. To be cancelled or run out of budget is no error.
func (s *Stage) Run() error {
	tasks, err := s.prepare(s.Journal.Context())
	if err != nil {
		return err
	}
	s.Report(s.summaries())
	chosen := s.choose(tasks, s.Budget.URLs-s.spent.URLs)
	switch err := s.ask(chosen); {
	case errors.Is(err, journal.ErrCancelled):
		return s.finish(storage.ReasonCancelled)
	case errors.Is(err, errOutOfTime):
		return s.finish(storage.ReasonMaxCheckTime)
	case err != nil:
		return err
	}
	return s.finish(storage.ReasonMaxChecks)
}

// prepare opens the checks, stores the cached results, and returns the tasks for the rest.
func (s *Stage) prepare(ctx context.Context) (tasks []*task, err error) {
	if s.history, err = s.History.Read(ctx); err != nil {
		return nil, err
	}
	byURL := map[string]*task{}
	for _, check := range s.Checks {
		l, unasked, err := s.open(ctx, check)
		if err != nil {
			return nil, err
		}
		s.ledgers = append(s.ledgers, l)
		for _, target := range unasked {
			if byURL[target.URL] == nil {
				target.Texts, target.Users = nil, nil // They are most of its size.
				byURL[target.URL] = &task{target: target}
				tasks = append(tasks, byURL[target.URL])
			}
			byURL[target.URL].ledgers = append(byURL[target.URL].ledgers, l)
		}
	}
	now := time.Now()
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return s.Only != nil && !s.Only[t.target.URL] })
	for _, t := range tasks {
		t.previous = s.history[t.target.URL]
		if s.isCached(t.previous, now) {
			t.result = t.previous
			t.enter(true)
		}
		s.noteLandmark(t)
	}
	return slices.DeleteFunc(tasks, func(t *task) bool { return t.result != nil }), s.save(s.ledgers, true)
}

// noteLandmark keeps a URL of a few outside hosts. One that was alive takes the place of any other.
func (s *Stage) noteLandmark(t *task) {
	url := t.target.URL
	if (t.result != nil || len(s.landmarks) < maxWitnesses) && !s.Finder.OnSite(url) && !urls.IsLocal(url) {
		s.landmarks = remember(s.landmarks, url)
	}
}

// open returns a check's ledger with what earlier runs have stored, and the targets that have no result.
func (s *Stage) open(ctx context.Context, check storage.Check) (*ledger, []*references.Target, error) {
	targets, err := s.Finder.Targets(ctx, check)
	if err != nil {
		return nil, nil, err
	}
	l := &ledger{log: s.Journal.Contents().CheckLog(check)}
	l.summary = storage.CheckSummary{Check: check, Unasked: len(targets), StartedAt: journal.Now()}
	before := s.Journal.Crawl.Checked(check)
	if before == nil || !before.FinishedAt.IsZero() && before.Unasked == 0 {
		s.repeated = s.repeated || before != nil
		return l, targets, s.clear(ctx, l)
	}
	unasked := make(map[string]bool, len(targets))
	for _, target := range targets {
		unasked[target.URL] = true
	}
	var spent storeio.CheckCost
	err = l.log.Replay(ctx, func(batch *storeio.CheckBatch) {
		spent = batch.Spent
		for _, result := range batch.Results {
			if unasked[result.URL] {
				delete(unasked, result.URL)
				l.count(&result, batch.Cached)
			}
		}
	})
	if before.FinishedAt.IsZero() {
		l.summary.StartedAt = before.StartedAt
		s.spent = storeio.CheckCost{URLs: max(s.spent.URLs, spent.URLs), Time: max(s.spent.Time, spent.Time)}
	}
	return l, slices.DeleteFunc(targets, func(target *references.Target) bool { return !unasked[target.URL] }), err
}

// clear deletes a check's results. Its summary goes first, so that none ever stands for results that are gone.
func (s *Stage) clear(ctx context.Context, l *ledger) error {
	crawl := &s.Journal.Crawl
	isOwn := func(summary storage.CheckSummary) bool { return summary.Check == l.summary.Check }
	crawl.Checks = slices.DeleteFunc(slices.Clone(crawl.Checks), isOwn)
	if err := s.Journal.Commit(storage.Batch{}); err != nil {
		return err
	}
	return l.log.Clear(ctx)
}

func (t *task) enter(cached bool) {
	for _, l := range t.ledgers {
		l.add(t.result, cached)
	}
}

// ask gets the tasks their results until it is stopped, and stores those that it has got in any case.
func (s *Stage) ask(tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	began := time.Now().Add(-s.spent.Time)
	ctx, stop := context.WithTimeoutCause(s.Journal.Fetching(), s.Budget.Time-s.spent.Time, errOutOfTime)
	ended := make(chan *task, len(tasks))
	var err error
	go func() {
		defer close(ended)
		err = recovering(func() error { return s.schedule(ctx, tasks, ended) })
	}()
	defer func() { // Report may panic.
		stop()
		for range ended { // It waits for the scheduler.
		}
	}()
	if saveErr := s.collect(ended, began); saveErr != nil {
		return saveErr
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *Stage) schedule(ctx context.Context, tasks []*task, ended chan<- *task) error {
	client, err := s.Connect(ctx, s.landmarks)
	if err != nil {
		return err
	}
	return (&scheduler{
		client: client, onSite: s.Finder.OnSite, recorded: s.recorded, ended: ended,
		site: lane{free: s.MaxInFlight, perHost: s.MaxPerHost}, outside: lane{free: maxOutsideHosts, perHost: 1},
	}).run(ctx, tasks)
}

// collect counts, reports and stores results until there are no more. The scheduler does not wait for it.
func (s *Stage) collect(ended <-chan *task, began time.Time) error {
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	for {
		select {
		case t, ok := <-ended:
			if !ok {
				s.spent.Time = time.Since(began)
				return s.save(s.ledgers, false)
			}
			if !t.free {
				s.spent.URLs++
			}
			t.enter(false)
			t.result = nil
			s.Report(s.summaries())
		case <-ticker.C:
			s.spent.Time = time.Since(began)
			changed := slices.DeleteFunc(slices.Clone(s.ledgers), func(l *ledger) bool { return len(l.unsaved) == 0 })
			if err := s.save(changed, false); err != nil {
				return err
			}
		}
	}
}

func (s *Stage) summaries() []storage.CheckSummary {
	summaries := make([]storage.CheckSummary, len(s.ledgers))
	for i, l := range s.ledgers {
		summaries[i] = l.summary
	}
	return summaries
}

// save commits the summaries, which fails if the lease is lost, and only then adds results, which take no lease.
// A resumed check counts its results again.
func (s *Stage) save(ledgers []*ledger, cached bool) error {
	if len(ledgers) == 0 {
		return nil
	}
	if err := s.commit(); err != nil {
		return err
	}
	ctx, cancel := s.Journal.Saving()
	defer cancel()
	for _, l := range ledgers {
		if err := l.save(ctx, s.spent, cached); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) commit() error {
	summaries := s.summaries()
	for _, other := range s.Journal.Crawl.Checks {
		if !slices.Contains(s.Checks, other.Check) {
			summaries = append(summaries, other)
		}
	}
	slices.SortFunc(summaries, func(a, b storage.CheckSummary) int { return cmp.Compare(a.Check, b.Check) })
	s.Journal.Crawl.Checks = summaries
	return s.Journal.Commit(storage.Batch{})
}

// finish ends the checks. Those with URLs unasked were stopped for the given reason.
func (s *Stage) finish(stopped storage.Reason) error {
	if err := s.writeHistory(s.Journal.Context()); err != nil {
		return err
	}
	for _, l := range s.ledgers {
		journal.FinishCheck(&l.summary, stopped)
	}
	if err := s.commit(); err != nil {
		return err
	}
	s.Report(s.summaries())
	return nil
}
