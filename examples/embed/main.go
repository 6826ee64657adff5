// Embed is an HTTP service that crawls and audits its customers' sites in the background.
//
//	go run ./examples/embed [-listen ADDRESS] [-db FILE]
//
// It also serves a demo site to try it on, and prints the requests to make.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const requests = `curl -X POST %[1]s/crawl      # start a crawl
curl %[1]s/crawl              # see how far it is
curl -X DELETE %[1]s/crawl    # cancel it
curl %[1]s/pages
curl %[1]s/findings
`

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	db := flag.String("db", "embed.db", "the database file")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *address, *db)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, db string) error {
	store, err := sqlite.Open(ctx, db)
	if err != nil {
		return err
	}
	defer store.Close()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	// A real service looks its customers up in its own database, behind its own login,
	// and leaves AllowPrivate off. The demo site is on loopback, and the gap leaves time
	// to watch its crawl.
	customers := map[string]string{"millrace": site.URL}
	service, err := newService(ctx, store, customers, sitewalk.Options{
		MaxPages: 500, Gap: 300 * time.Millisecond, AllowPrivate: true,
		UserAgent: sitewalk.UserAgent{Name: "ExampleBot", URL: "https://example.com/bot"},
	}, slog.Default())
	if err != nil {
		return err
	}
	defer service.stop()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf(requests, "http://"+listener.Addr().String()+"/customers/millrace")
	server := &http.Server{Handler: service.handler(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
