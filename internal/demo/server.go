package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// neighbourHost is a second name for the server, under which it is another site. It needs no DNS.
const neighbourHost = "localhost"

// Server is the site, being served on loopback. Unlike [Handler], it links to another site, which it serves too.
type Server struct {
	// URL is its homepage.
	URL string

	today, earlier, neighbour http.Handler
	showsEarlier              atomic.Bool
	server                    *http.Server
	served                    chan error
}

// Start serves the site on a free port.
func Start(ctx context.Context) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serving the demo site: %w", err)
	}
	url := "http://" + listener.Addr().String() + "/"
	neighbourURL := strings.Replace(url, "127.0.0.1", neighbourHost, 1)
	s := &Server{
		URL: url, today: edition{Neighbour: neighbourURL}.handler(), earlier: edition{Earlier: true, Neighbour: neighbourURL}.handler(),
		neighbour: canalTrust(), served: make(chan error, 1),
	}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second}
	go func() { s.served <- s.server.Serve(listener) }()
	return s, nil
}

// ShowEarlier chooses between the site as it is, and as it was a month ago. Since then a guide has moved with no redirect, a
// booking page was added, a price has risen, and a title and a link were mended.
func (s *Server) ShowEarlier(earlier bool) { s.showsEarlier.Store(earlier) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.Host, neighbourHost+":"):
		s.neighbour.ServeHTTP(w, r)
	case s.showsEarlier.Load():
		s.earlier.ServeHTTP(w, r)
	default:
		s.today.ServeHTTP(w, r)
	}
}

// canalTrust is the other site. It has one of the two pages that the shop links to.
func canalTrust() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/towpath", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>The towpath</title><p>It runs for eleven miles, from the mill to the estuary.")
	})
	return mux
}

// Close stops serving.
func (s *Server) Close() error {
	err := s.server.Close()
	if served := <-s.served; !errors.Is(served, http.ErrServerClosed) {
		return served
	}
	return err
}
