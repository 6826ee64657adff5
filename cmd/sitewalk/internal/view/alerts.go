package view

import (
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

// Alerts lists alerts, with how far each has got.
func Alerts(deliveries []alert.Delivery) string {
	out := NewSheet("")
	out.Row("RAISED", "ID", "CRAWL", "STATE", "ALERT", "PROBLEM")
	for _, delivery := range deliveries {
		raised, crawl := delivery.Alert, "-"
		if raised.Crawl != 0 {
			crawl = fmt.Sprint(raised.Crawl)
		}
		out.Row(Time(raised.Timestamp), raised.ID, crawl, string(delivery.State), raised.Text, deliveryProblem(delivery))
	}
	return out.String()
}

func deliveryProblem(delivery alert.Delivery) string {
	if delivery.Problem == "" {
		return ""
	}
	tried := textutil.Plural(delivery.Attempts, "attempt")
	if delivery.State == alert.StatePending {
		tried += ", the next at " + delivery.NextAttemptAt.Local().Format(time.DateTime)
	}
	return tried + ": " + delivery.Problem
}

// alertKinds completes a site's settings in words, unless it has every kind.
func alertKinds(kinds []alert.Kind) string {
	if kinds == nil {
		return ""
	}
	if len(kinds) == 0 {
		return ", with no alerts"
	}
	var names []string
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return ", with alerts only of " + textutil.List(names)
}
