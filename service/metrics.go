package service

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

// queueStatsTTL is how long the gauges report what Due found. Only one worker calls Due, and which one can change.
const queueStatsTTL = 30 * time.Second

// metrics are the service's instruments. None has a site among its attributes, as there may be thousands.
type metrics struct {
	requests, outsideRequests, refusals, pages, jobs, alerts metric.Int64Counter
	wait                                                     metric.Float64Histogram
	queueStats                                               atomic.Pointer[queueStats]
}

// queueStats is what Due last found.
type queueStats struct {
	at      time.Time
	waiting int
	age     time.Duration
	damaged int
}

func newMetrics(provider metric.MeterProvider) (*metrics, error) {
	if provider == nil {
		provider = noop.NewMeterProvider()
	}
	meter := provider.Meter("github.com/sitewalk-go/sitewalk/service")
	var failures []error
	counter := func(name, unit, description string) metric.Int64Counter {
		counter, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
		failures = append(failures, err)
		return counter
	}
	m := &metrics{
		requests: counter("sitewalk.requests", "{request}", "Requests made to sites, by the class of their status."),
		outsideRequests: counter("sitewalk.outside.requests", "{request}",
			"Requests that checks made to hosts outside their sites, by the class of their status."),
		refusals: counter("sitewalk.refusals", "{request}", "Answers that made a crawl back off."),
		pages:    counter("sitewalk.pages", "{page}", "Page records made, by outcome."),
		jobs:     counter("sitewalk.jobs", "{job}", "Crawls and site reads that ended, by kind and result."),
		alerts:   counter("sitewalk.alert.attempts", "{attempt}", "Attempts to deliver an alert, by the state that they left it in."),
	}
	gauge := func(name, unit, description string, value func(*queueStats) float64) {
		_, err := meter.Float64ObservableGauge(name, metric.WithUnit(unit), metric.WithDescription(description),
			metric.WithFloat64Callback(func(_ context.Context, observer metric.Float64Observer) error {
				if last := m.queueStats.Load(); last != nil && time.Since(last.at) < queueStatsTTL {
					observer.Observe(value(last))
				}
				return nil
			}))
		failures = append(failures, err)
	}
	gauge("sitewalk.queue.age", "s", "How long the site that has waited longest for a worker has waited.",
		func(s *queueStats) float64 { return s.age.Seconds() })
	gauge("sitewalk.queue.length", "{site}", "Sites waiting for a worker.", func(s *queueStats) float64 { return float64(s.waiting) })
	gauge("sitewalk.records.damaged", "{record}", "Records of sites, proofs and opt-outs that cannot be read.",
		func(s *queueStats) float64 { return float64(s.damaged) })
	var err error
	m.wait, err = meter.Float64Histogram("sitewalk.queue.wait", metric.WithUnit("s"),
		metric.WithDescription("How long a site waited before a worker took it."),
		metric.WithExplicitBucketBoundaries(1, 5, 15, 60, 300, 900, 3600, 6*3600, 24*3600))
	return m, errors.Join(append(failures, err)...)
}

func (m *metrics) countRequest(ctx context.Context, request sitewalk.Request) {
	status := metric.WithAttributes(attribute.String("status", statusClass(request.Status)))
	if request.Outside {
		m.outsideRequests.Add(ctx, 1, status)
		return
	}
	m.requests.Add(ctx, 1, status)
	if request.Refused {
		m.refusals.Add(ctx, 1)
	}
}

func statusClass(status int) string {
	switch {
	case status == 0:
		return "none"
	case status < 200 || status > 599:
		return "other"
	}
	return strconv.Itoa(status/100) + "xx"
}

func (m *metrics) countPage(ctx context.Context, page *storage.Page) {
	m.pages.Add(ctx, 1, metric.WithAttributes(attribute.String("outcome", string(page.Outcome))))
}

func (m *metrics) countAttempt(ctx context.Context, state alert.State) {
	m.alerts.Add(ctx, 1, metric.WithAttributes(attribute.String("state", string(state))))
}

func (m *metrics) countJob(ctx context.Context, last *JobResult) {
	result := "done"
	if last.Cancelled {
		result = "cancelled"
	} else if last.Problem != "" {
		result = "problem"
	}
	m.jobs.Add(ctx, 1, metric.WithAttributes(attribute.String("kind", string(last.Kind)), attribute.String("result", result)))
}
