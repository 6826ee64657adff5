package database

import (
	"cmp"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestDatabaseNameHasNoPassword(t *testing.T) {
	for db, want := range map[string]string{
		"my crawls.db":                                                "",
		"postgres:///crawls?host=/run/pg":                             "",
		"postgresql://jo:a:b%40c@[::1]:1,two:2/db":                    "postgresql://jo@[::1]:1,two:2/db",
		"postgres://:secret@db/":                                      "postgres://db/",
		"postgres://db/x?password=a&sslmode=require&sslpassword=b%26": "postgres://db/x?sslmode=require",
		"postgres://jo:se@cret@db/x":                                  "postgres://...",
		"postgres://jo:12/cret@db/x":                                  "postgres://...",
		"postgres://jo:12#cret@db/x":                                  "postgres://...",
		"postgres://jo:12?c=ret@db/x":                                 "postgres://...",
		"postgres://db/x?pass%77ord=secret":                           "postgres://...",
	} {
		if got := Name(db); got != cmp.Or(want, db) {
			t.Errorf("%s is printed as %s", db, got)
		}
	}
}

func TestThePoolGrowsUnlessItsSizeIsGiven(t *testing.T) {
	for query, want := range map[string]int32{"": 5000, "?pool_max_conns=2": 2, "?application_name=pool_max_conns": 5000} {
		config, err := poolConfig("postgres://127.0.0.1/db"+query, 5000)
		if err != nil {
			t.Fatal(err)
		}
		if config.MaxConns != want {
			t.Errorf("with %q the pool has %d connections, want %d", query, config.MaxConns, want)
		}
	}
}

func TestNoStatementIsPreparedUnlessTheURLAsks(t *testing.T) {
	for query, want := range map[string]pgx.QueryExecMode{
		"": pgx.QueryExecModeCacheDescribe,
		"?default_query_exec_mode=cache_statement": pgx.QueryExecModeCacheStatement,
	} {
		config, err := poolConfig("postgres://127.0.0.1/db"+query, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := config.ConnConfig.DefaultQueryExecMode; got != want {
			t.Errorf("with %q the mode is %s, want %s", query, got, want)
		}
	}
}
