// Package dnstest runs a DNS server on loopback for tests.
package dnstest

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	dns "golang.org/x/net/dns/dnsmessage"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// Server gives a name the address 127.0.0.1 unless it is told otherwise, and the TXT records that it is told to.
type Server struct {
	// Addr is its address and port, for UDP and TCP.
	Addr string

	mu      sync.Mutex
	records map[string][][]string
	failing bool
	code    func(name string) dns.RCode
	asked   []string
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{records: map[string][][]string{}}
	for attempt := 1; ; attempt++ { // The port must be free for both protocols.
		s.Addr = testsite.Listen(t, s.serveTCP)
		packets, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", s.Addr)
		if err == nil {
			t.Cleanup(func() { _ = packets.Close() })
			go s.serveUDP(packets)
			return s
		}
		if attempt == 20 {
			t.Fatal(err)
		}
	}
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

// AnswerWith has it answer for each name with the code that a function gives, unless that is success.
func (s *Server) AnswerWith(code func(name string) dns.RCode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.code = code
}

// Asked returns the questions so far, each as "TXT name".
func (s *Server) Asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *Server) serveUDP(packets net.PacketConn) {
	const maxPacket = 512
	query := make([]byte, maxPacket)
	for n, client, err := packets.ReadFrom(query); err == nil; n, client, err = packets.ReadFrom(query) {
		_, _ = packets.WriteTo(s.reply(query[:n], maxPacket), client) // The client reports what it did not get.
	}
}

// serveTCP answers one query. Each message comes after its length.
func (s *Server) serveTCP(conn net.Conn) {
	var length uint16
	if binary.Read(conn, binary.BigEndian, &length) == nil {
		query, _ := io.ReadAll(io.LimitReader(conn, int64(length))) // A part of one gets no answer.
		reply := s.reply(query, math.MaxUint16)
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
}

// reply answers a query, with no records if they would not fit the limit.
func (s *Server) reply(query []byte, limit int) []byte {
	var message dns.Message
	if message.Unpack(query) != nil || len(message.Questions) != 1 {
		return nil
	}
	message.Response = true
	message.Authoritative = true
	message.Additionals = nil
	message.Answers, message.RCode = s.lookUp(message.Questions[0])
	packed, _ := message.Pack() // Without a reply the test fails.
	if len(packed) > limit {
		message.Truncated, message.Answers = true, nil
		packed, _ = message.Pack()
	}
	return packed
}

func (s *Server) lookUp(question dns.Question) (answers []dns.Resource, code dns.RCode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	s.asked = append(s.asked, strings.TrimPrefix(question.Type.String(), "Type")+" "+name)
	header := dns.ResourceHeader{Name: question.Name, Class: dns.ClassINET}
	if s.code != nil {
		code = s.code(name)
	}
	switch {
	case code != dns.RCodeSuccess:
	case question.Type == dns.TypeA:
		answers = []dns.Resource{{Header: header, Body: &dns.AResource{A: [4]byte{127, 0, 0, 1}}}}
	case question.Type != dns.TypeTXT:
	case s.failing:
		code = dns.RCodeServerFailure
	case s.records[name] == nil:
		code = dns.RCodeNameError
	default:
		for _, parts := range s.records[name] {
			answers = append(answers, dns.Resource{Header: header, Body: &dns.TXTResource{TXT: parts}})
		}
	}
	return answers, code
}
