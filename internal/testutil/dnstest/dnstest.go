// Package dnstest runs a DNS server on loopback for tests.
package dnstest

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"
)

// Server gives every name the address 127.0.0.1, and the TXT records that it is told to.
type Server struct {
	// Addr is its address and port, for UDP and TCP.
	Addr string

	mu      sync.Mutex
	records map[string][][]string
	failing bool
	asked   []string
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	packets, stream := listen(t)
	s := &Server{Addr: packets.LocalAddr().String(), records: map[string][][]string{}}
	for _, server := range []*dns.Server{{PacketConn: packets}, {Listener: stream}} {
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = s, func() { close(started) }
		go func() { _ = server.ActivateAndServe() }() // It ends with Shutdown.
		<-started
		t.Cleanup(func() { _ = server.Shutdown() })
	}
	return s
}

// listen finds a port that is free for both protocols.
func listen(t testing.TB) (packets net.PacketConn, stream net.Listener) {
	t.Helper()
	var config net.ListenConfig
	var err error
	for range 20 {
		if stream, err = config.Listen(t.Context(), "tcp", "127.0.0.1:0"); err != nil {
			break
		}
		if packets, err = config.ListenPacket(t.Context(), "udp", stream.Addr().String()); err == nil {
			return packets, stream
		}
		_ = stream.Close()
	}
	t.Fatal(err)
	return nil, nil
}

// Resolver returns a resolver that asks this server and no other.
func (s *Server) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.Addr)
	}}
}

// Publish adds a TXT record, which may be in several parts.
func (s *Server) Publish(name string, parts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[name] = append(s.records[name], parts)
}

// Remove removes a name's TXT records.
func (s *Server) Remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.records, name)
}

// Fail has it answer SERVFAIL for TXT records, or stop doing so.
func (s *Server) Fail(failing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing = failing
}

// Asked returns the questions so far, each as "TXT name".
func (s *Server) Asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// ServeDNS implements [dns.Handler].
func (s *Server) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	question, reply := query.Question[0], new(dns.Msg).SetReply(query)
	name := strings.ToLower(strings.TrimSuffix(question.Name, "."))
	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET}
	s.asked, reply.Authoritative = append(s.asked, dns.TypeToString[question.Qtype]+" "+name), true
	switch {
	case question.Qtype == dns.TypeA:
		reply.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
	case question.Qtype != dns.TypeTXT:
	case s.failing:
		reply.Rcode = dns.RcodeServerFailure
	case s.records[name] == nil:
		reply.Rcode = dns.RcodeNameError
	default:
		for _, parts := range s.records[name] {
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: parts})
		}
	}
	if w.LocalAddr().Network() == "udp" {
		reply.Truncate(dns.MinMsgSize)
	}
	_ = w.WriteMsg(reply) // The client reports what it did not get.
}
