package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	alertsQueue = "sitewalk_alerts"
	// alertRounds is how many rounds a process may have under way. They overlap, so that none waits for another's slow receiver.
	alertRounds   = 100
	alertsTimeout = 10 * time.Minute
)

// alertsArgs is one round of delivering the alerts that are due.
type alertsArgs struct{}

func (alertsArgs) Kind() string { return alertsQueue }

// InsertOpts allows duplicates, since the store says who makes each attempt.
func (alertsArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: alertsQueue, MaxAttempts: 1}
}

func enqueueAlerts(ctx context.Context, svc schedule, client *river.Client[pgx.Tx]) error {
	due, err := svc.AlertsDue(ctx)
	if err == nil && due {
		_, err = client.Insert(ctx, alertsArgs{}, nil)
	}
	if err != nil {
		return fmt.Errorf("queueing the alerts that are due: %w", err)
	}
	return nil
}

func deliverAlerts(ctx context.Context, svc schedule, _ *river.Job[alertsArgs]) error {
	if err := svc.DeliverAlerts(ctx); !errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	return nil // What was not delivered is still due.
}
