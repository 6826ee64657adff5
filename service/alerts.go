package service

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/service/internal/outbox"
)

// RaisesAlerts reports whether the service has a [Config.OnAlert]. Workers in other processes have their own.
func (s *Service) RaisesAlerts() bool { return s.courier != nil }

// Alerts returns a site's recent alerts, newest first, with how far each has got.
func (s *Service) Alerts(ctx context.Context, key string) ([]alert.Delivery, error) {
	if _, err := s.Site(ctx, key); err != nil {
		return nil, err
	}
	return outbox.List(ctx, s.store, key)
}

// RetryAlerts has a site's failed and pending alerts tried at once, and for three more days, under the IDs that they
// had. It returns how many there are.
func (s *Service) RetryAlerts(ctx context.Context, key string) (int, error) {
	if _, err := s.Site(ctx, key); err != nil {
		return 0, err
	}
	return outbox.Retry(ctx, s.store, key)
}

// AlertsDue reports whether [Service.DeliverAlerts] has anything to do. It reads no site's record.
func (s *Service) AlertsDue(ctx context.Context) (bool, error) {
	if s.courier == nil {
		return false, nil
	}
	return s.courier.HasWork(ctx)
}

// DeliverAlerts hands [Config.OnAlert] one alert of each site that has any due, and waits for the outcomes. Its error is
// the store's: a receiver's is logged and tried again. [Service.Run] and package worker call it. With a queue of your
// own, call it every few seconds, in any process, without waiting for the call before.
func (s *Service) DeliverAlerts(ctx context.Context) error {
	if s.courier == nil {
		return nil
	}
	return s.courier.Deliver(ctx)
}

// runAlerts delivers alerts until ctx ends. Its rounds overlap, so that a slow receiver holds up only its own site.
func (s *Service) runAlerts(ctx context.Context) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	for s.courier != nil && ctx.Err() == nil {
		rounds.Go(func() { s.logFailure(ctx, "delivering alerts failed", s.DeliverAlerts(ctx)) })
		_ = fetch.Sleep(ctx, pollInterval) // The loop's condition sees the context end.
	}
}

func (s *Service) observeAttempt(ctx context.Context, delivery alert.Delivery, problem error) {
	s.metrics.countAttempt(ctx, delivery.State)
	logger := s.config.Logger.With("site", delivery.Alert.Site, "alert", delivery.Alert.ID, "attempts", delivery.Attempts)
	if problem != nil {
		logger = logger.With(slog.String("error", secret.Redact(problem.Error())))
	}
	switch delivery.State {
	case alert.StateDelivered:
		logger.InfoContext(ctx, "alert delivered", "text", delivery.Alert.Text)
	case alert.StatePending:
		logger.WarnContext(ctx, "alert not delivered", "retry_at", delivery.NextAttemptAt)
	case alert.StateFailed:
		logger.ErrorContext(ctx, "alert given up", "text", delivery.Alert.Text)
	}
}

func checkAlertKinds(kinds []alert.Kind) error {
	var names []string
	for _, kind := range alert.Kinds() {
		names = append(names, string(kind))
	}
	for _, kind := range kinds {
		if !slices.Contains(names, string(kind)) {
			return invalid("kind of alert %q: it is not one of %s", textutil.Printable(string(kind)), strings.Join(names, ", "))
		}
	}
	return nil
}
