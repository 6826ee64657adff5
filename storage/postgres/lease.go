package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A lease is stored with how far its holder's clock is behind the database's, and whoever wants it measures the
// same of its own. So it runs out by the database's clock, however wrong those of the machines are. Clocks that
// agree as well as a statement can measure are taken as they are, which keeps the contract's milliseconds.
//
// In these statements $1 to $4 are the site, the token, the expiry, and the time on the caller's machine.
const (
	callerLag = `((extract(epoch FROM statement_timestamp()) * 1000)::bigint - $4::bigint)`

	// takeLease waits for the holder's transaction only if the lease has run out. $5 is the caller's now.
	takeLease = `
		UPDATE {schema}.sites SET lease_holder = $2, lease_expires = $3, lease_lag = ` + callerLag + `
		WHERE key = $1 AND lease_expires <= $5::bigint +
			CASE WHEN abs(` + callerLag + ` - lease_lag) > 2000 THEN ` + callerLag + ` - lease_lag ELSE 0 END
		RETURNING id`

	firstLease = `
		INSERT INTO {schema}.sites (key, lease_holder, lease_expires, lease_lag)
		SELECT $1::text, $2::text, $3::bigint, ` + callerLag + ` WHERE NOT EXISTS (SELECT FROM {schema}.sites WHERE key = $1)
		ON CONFLICT DO NOTHING RETURNING id`

	renewLease = `
		UPDATE {schema}.sites SET lease_expires = $3, lease_lag = ` + callerLag + ` WHERE key = $1 AND lease_holder = $2 RETURNING id`
)

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.write(ctx, func(t transaction) error {
		_, err := siteID(t.row(ctx, takeLease, append(s.leaseArgs(lease), now.UnixMilli())...), storage.ErrLeased)
		if errors.Is(err, storage.ErrLeased) {
			_, err = siteID(t.row(ctx, firstLease, s.leaseArgs(lease)...), storage.ErrLeased)
		}
		return err
	})
}

func (s *Store) leaseArgs(lease storage.Lease) []any {
	return []any{lease.Site, lease.Token, lease.Expires.UnixMilli(), s.clock().UnixMilli()}
}

// A site's row is its lock. A batch shuts out takeovers, other batches and deletions. A write that needs no
// lease shuts out only deletions, so that the crawl it names stays.

// renew checks a lease's token, stores its expiry, and locks the site for a batch.
func (t transaction) renew(ctx context.Context, lease storage.Lease) (site int64, err error) {
	return siteID(t.row(ctx, renewLease, t.store.leaseArgs(lease)...), storage.ErrLeaseLost)
}

// crawlRef is the row ids of a site and one of its crawls.
type crawlRef struct{ site, crawl int64 }

// lockCrawl finds a crawl, and locks its site against deletions.
func (t transaction) lockCrawl(ctx context.Context, site string, number int64) (crawlRef, error) {
	if err := t.exec(ctx, `SELECT FROM {schema}.sites WHERE key = $1 FOR KEY SHARE`, key(site)); err != nil {
		return crawlRef{}, err
	}
	// Only a later statement sees what a deletion did while the lock was awaited.
	return t.findCrawl(ctx, site, number)
}

func (t transaction) findCrawl(ctx context.Context, site string, number int64) (ref crawlRef, err error) {
	err = t.row(ctx, `SELECT site_id, id FROM {schema}.crawl_records WHERE site_id = `+theSite+` AND number = $2`,
		key(site), number).Scan(&ref.site, &ref.crawl)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("crawl %d of %s: %w", number, site, storage.ErrNotFound)
	}
	return ref, err
}

func siteID(row pgx.Row, absent error) (id int64, err error) {
	if err = row.Scan(&id); errors.Is(err, pgx.ErrNoRows) {
		err = absent
	}
	return id, err
}
