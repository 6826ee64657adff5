package service_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

// collect returns each value by its name and attributes. That of a histogram is its sum.
func collect(t *testing.T, reader metric.Reader) map[string]float64 {
	t.Helper()
	var data metricdata.ResourceMetrics
	must(0, reader.Collect(t.Context(), &data))(t)
	values := map[string]float64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, point := range data.DataPoints {
				values[m.Name+"{"+point.Attributes.Encoded(attribute.DefaultEncoder())+"}"] = float64(point.Value)
			}
		case metricdata.Gauge[float64]:
			values[m.Name] = data.DataPoints[0].Value
		case metricdata.Histogram[float64]:
			values[m.Name] = data.DataPoints[0].Sum
		}
	}
	return values
}

func TestMetrics(t *testing.T) {
	routes := testsite.Tree(4, 3)
	routes["/p1"] = testsite.InTurn(testsite.Status(http.StatusTooManyRequests), routes["/p1"])
	delete(routes, "/p2")
	scenario(t, routes, func(w *world) {
		reader := metric.NewManualReader()
		w.config.MeterProvider = metric.NewMeterProvider(metric.WithReader(reader))
		s := w.service()
		w.add(shop, service.Settings{})
		time.Sleep(90 * time.Second)
		tickets := must(s.Due(w.Context()))(w.T)
		equal(w.T, "while it waits", collect(w.T, reader),
			map[string]float64{"sitewalk.queue.age": 90, "sitewalk.queue.length": 1, "sitewalk.records.damaged": 0})

		must(s.Work(w.Context(), tickets[0]))(w.T)
		time.Sleep(time.Minute) // A look at the queue that old is not reported.
		equal(w.T, "afterwards", collect(w.T, reader), map[string]float64{
			"sitewalk.requests{status=2xx}": 3, "sitewalk.requests{status=4xx}": float64(len(w.web.Log()) - 3), "sitewalk.refusals{}": 1,
			"sitewalk.pages{outcome=ok}": 3, "sitewalk.pages{outcome=broken}": 1,
			"sitewalk.jobs{kind=crawl,result=done}": 1, "sitewalk.queue.wait": 90,
		})
	})
}

// keptLog is read once nothing is running.
type keptLog struct{ bytes.Buffer }

type logLine struct {
	Msg, Level, Site string
	Crawl, Pages     int
	Pass             service.Pass
}

func (w *world) keepLog() *keptLog {
	log := new(keptLog)
	w.config.Logger = slog.New(slog.NewJSONHandler(log, nil))
	return log
}

func (l *keptLog) lines(t *testing.T, message string) (lines []logLine) {
	t.Helper()
	for text := range bytes.Lines(l.Bytes()) {
		var line logLine
		must(0, json.Unmarshal(text, &line))(t)
		if line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestTheLogSaysHowEachJobEnded(t *testing.T) {
	routes := testsite.Tree(3, 2)
	routes["gone.test/"] = testsite.Status(http.StatusGone)
	scenario(t, routes, func(w *world) {
		log := w.keepLog()
		w.config.Concurrency = 1
		w.add("gone.test", service.Settings{})
		w.add(shop, service.Settings{})
		w.runAt(0)
		equal(w.T, "lines", log.lines(w.T, "job ended"), []logLine{
			{
				Msg: "job ended", Level: "WARN", Site: "gone.test", Crawl: 1,
			}, {Msg: "job ended", Level: "INFO", Site: shop, Crawl: 1, Pages: 3},
		})
	})
}
