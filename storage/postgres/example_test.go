package postgres_test

import (
	"context"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

func ExampleOpen() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // Or the pool that your service has.
	if err != nil {
		panic(err)
	}
	defer pool.Close()

	store, err := postgres.Open(ctx, pool, postgres.Config{})
	if err != nil {
		panic(err)
	}
	for site, err := range archive.New(store).Sites(ctx) {
		if err != nil {
			panic(err)
		}
		fmt.Println(site)
	}
}
