package check

import (
	"cmp"
	"container/list"
	"context"
	"hash/maphash"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxOutsideHosts is how many hosts outside the site are asked at once.
	maxOutsideHosts = 512
	// maxRestingHosts is how many stay open with nothing to do. Redirects often lead back to a host, whose robots.txt and
	// pace are then still known.
	maxRestingHosts = 1024
	// turnLength is how long a host keeps its place while others wait for one.
	turnLength = 30 * time.Second
	// maxJudging is how many chains may be waiting for proof that the crawler's own network is up.
	maxJudging = 256
)

// Client makes a stage's requests. It is safe for concurrent use.
type Client interface {
	// Open returns the way to a URL's host and its www twin. It does not block.
	Open(url string) Host
	// Judge returns the result of a chain that has ended. It may block only if the chain is in doubt.
	Judge(ctx context.Context, chain *Chain, previous *storage.CheckResult) (storage.CheckResult, error)
}

// Host makes the requests to one host.
type Host interface {
	// Ask waits for the host's gate and makes a request. An error ends the stage.
	Ask(ctx context.Context, hop Hop) (*Answer, error)
	// Rest closes its idle connections. It may be asked again.
	Rest()
	// Close gives up all that it holds. It may block.
	Close()
}

// request is a hop that some chain is waiting for.
type request struct {
	hop Hop
	// waiting are the tasks whose chains need the answer, and place is where it is in its queue until it starts.
	waiting []*task
	place   *list.Element
}

// queue is the requests for one host and its www twin.
type queue struct {
	name     string
	lane     *lane
	host     Host // nil until its first request
	requests list.List
	// backlog are the tasks that begin here. Each gets a request only when there is no other, which spares memory.
	backlog  []*task
	inFlight int
	// turnEnds is when it has to let the others in its lane go first, and zero between turns.
	turnEnds time.Time
	// inLine is its place in its lane, and resting that among the hosts with nothing to do. Either may be nil.
	inLine, resting *list.Element
}

// lane shares a number of requests in flight between hosts.
type lane struct {
	free, perHost int
	// line has the queues that could start a request.
	line list.List
}

// scheduler takes chains from host to host. All that may block runs on other goroutines, which hand back what is to happen next.
type scheduler struct {
	client Client
	onSite func(url string) bool
	// recorded returns the answer that the crawl has for a hop, or nil.
	recorded func(Hop) *Answer
	// ended gets each task that has its result, and has room for them all.
	ended chan<- *task

	site, outside lane
	queues        map[string]*queue
	resting       list.List
	requests      map[Hop]*request
	// answers are by the hash of their hop, which is a tenth of its size.
	answers  map[uint64]*Answer
	seed     maphash.Seed
	unjudged []*task
	judging  int

	running  int
	finished chan func()
	stop     context.CancelFunc
	err      error // the first
}

// run returns once every task has ended, or else with the first error. It leaves no host open, and no goroutine.
func (s *scheduler) run(ctx context.Context, tasks []*task) error {
	ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	s.queues = map[string]*queue{}
	s.requests = map[Hop]*request{}
	s.answers = map[uint64]*Answer{}
	s.seed = maphash.MakeSeed()
	s.finished = make(chan func(), maxOutsideHosts)
	for _, t := range tasks {
		hop, _ := t.chain.Next()
		q := s.queueOf(hop.URL)
		q.backlog = append(q.backlog, t)
		s.refill(ctx, q)
	}
	for s.startAll(ctx); s.running > 0; s.startAll(ctx) {
		(<-s.finished)()
	}
	s.fail(context.Cause(ctx))
	for _, q := range s.queues {
		s.close(q)
	}
	for s.running > 0 {
		(<-s.finished)()
	}
	return s.err
}

func (s *scheduler) fail(err error) {
	if err != nil {
		s.err = cmp.Or(s.err, err)
		s.stop()
	}
}

// spawn runs work on a goroutine of its own and, unless that fails, then runs next on the scheduler's.
func (s *scheduler) spawn(work func() error, next func()) {
	s.running++
	go func() {
		err := recovering(work)
		s.finished <- func() {
			s.running--
			s.fail(err)
			if err == nil {
				next()
			}
		}
	}()
}

func recovering(work func() error) (err error) {
	defer pool.Recover(&err)
	return work()
}

// refill begins a queue's tasks until it has a request to make.
func (s *scheduler) refill(ctx context.Context, q *queue) {
	for q.requests.Len() == 0 && len(q.backlog) > 0 {
		t := q.backlog[0]
		q.backlog = q.backlog[1:]
		s.advance(ctx, t, false)
	}
}

// advance takes a chain as far as the answers so far allow, and queues the request that it then needs.
// One that is under way goes first, so that little is left half done when the stage stops.
func (s *scheduler) advance(ctx context.Context, t *task, underWay bool) {
	for hop, ok := t.chain.Next(); ok; hop, ok = t.chain.Next() {
		answer := cmp.Or(s.answers[maphash.Comparable(s.seed, hop)], s.recorded(hop))
		if answer == nil {
			s.enqueue(hop, t, underWay)
			return
		}
		t.chain.Take(answer)
	}
	if t.chain.InDoubt() {
		s.unjudged = append(s.unjudged, t)
		return
	}
	s.fail(s.judge(ctx, t))
}

func (s *scheduler) judge(ctx context.Context, t *task) error {
	result, err := s.client.Judge(ctx, t.chain, t.previous)
	if err == nil {
		t.result = &result
		t.target, t.chain, t.previous = nil, nil, nil
		s.ended <- t
	}
	return err
}

func (s *scheduler) enqueue(hop Hop, t *task, first bool) {
	q, r := s.queueOf(hop.URL), s.requests[hop]
	if r == nil {
		r = &request{hop: hop}
		s.requests[hop] = r
		r.place = q.requests.PushBack(r)
	}
	r.waiting = append(r.waiting, t)
	if first && r.place != nil {
		q.requests.MoveToFront(r.place)
	}
	if q.resting != nil {
		s.resting.Remove(q.resting)
		q.resting = nil
	}
	q.joinLine(first && q.requests.Len() == 1)
}

func (s *scheduler) queueOf(url string) *queue {
	name := urls.BareHost(url)
	q := s.queues[name]
	if q == nil {
		q = &queue{name: name, lane: &s.outside}
		if s.onSite(url) {
			q.lane = &s.site
		}
		s.queues[name] = q
	}
	return q
}

func (q *queue) couldStart() bool { return q.requests.Len() > 0 && q.inFlight < q.lane.perHost }

func (q *queue) joinLine(first bool) {
	switch {
	case q.inLine != nil || !q.couldStart():
	case first:
		q.inLine = q.lane.line.PushFront(q)
	default:
		q.inLine = q.lane.line.PushBack(q)
	}
}

// startAll starts what there is room for.
func (s *scheduler) startAll(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	for _, l := range []*lane{&s.site, &s.outside} {
		for l.free > 0 && l.line.Len() > 0 {
			q, _ := l.line.Remove(l.line.Front()).(*queue)
			q.inLine = nil
			s.start(ctx, q)
			q.joinLine(true)
		}
	}
	for len(s.unjudged) > 0 && s.judging < maxJudging {
		t := s.unjudged[0]
		s.unjudged = s.unjudged[1:]
		s.judging++
		s.spawn(func() error { return s.judge(ctx, t) }, func() { s.judging-- })
	}
}

// start makes a queue's next request.
func (s *scheduler) start(ctx context.Context, q *queue) {
	r, _ := q.requests.Remove(q.requests.Front()).(*request)
	r.place = nil
	if q.host == nil {
		q.host = s.client.Open(r.hop.URL)
	}
	if q.turnEnds.IsZero() {
		q.turnEnds = time.Now().Add(turnLength)
	}
	q.inFlight++
	q.lane.free--
	s.refill(ctx, q)
	var answer *Answer
	ask := func() (err error) {
		answer, err = q.host.Ask(ctx, r.hop)
		return err
	}
	s.spawn(ask, func() {
		delete(s.requests, r.hop)
		if r.hop.Cookies == nil { // No other chain has the same.
			s.answers[maphash.Comparable(s.seed, r.hop)] = answer
		}
		for _, t := range r.waiting {
			t.chain.Take(answer)
			s.advance(ctx, t, true)
		}
		s.release(q)
	})
}

// release frees the place that one of a queue's requests had.
func (s *scheduler) release(q *queue) {
	q.inFlight--
	q.lane.free++
	hasTurn := time.Now().Before(q.turnEnds)
	if !hasTurn {
		q.turnEnds = time.Time{}
	}
	q.joinLine(hasTurn)
	if q.inFlight > 0 || q.requests.Len() > 0 {
		return
	}
	q.host.Rest()
	q.resting = s.resting.PushBack(q)
	if s.resting.Len() > maxRestingHosts {
		longest, _ := s.resting.Remove(s.resting.Front()).(*queue)
		s.close(longest)
	}
}

func (s *scheduler) close(q *queue) {
	delete(s.queues, q.name)
	if q.host == nil {
		return
	}
	s.spawn(func() error {
		q.host.Close()
		return nil
	}, func() {})
}
