package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	socks "golang.org/x/net/proxy"
)

const (
	// proxyDials is how often a proxy is dialled before it counts as down, and proxyRedialWait the time in between.
	proxyDials      = 3
	proxyRedialWait = 200 * time.Millisecond
	// maxProxyWait stands in for the timeout of a request that has none.
	maxProxyWait = 2 * time.Minute
)

// dial returns a connection to the proxy, or through it to another address. It gives up before the request does,
// whose timeout would be blamed on the site.
func (p *proxy) dial(ctx context.Context, _, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.timeout, maxProxyWait)*3/4)
	defer cancel()
	var conn net.Conn
	var err error
	switch {
	case p.isHTTP() && address == p.url.Host:
		conn, err = p.connect(ctx)
	case p.url.Scheme == "socks5":
		conn, err = p.tunnelToAddress(ctx, address)
	default:
		conn, err = p.tunnel(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	return proxiedConn{conn}, nil
}

// proxiedConn hides the proxy's address, which would be taken for the host's.
type proxiedConn struct{ net.Conn }

func (proxiedConn) RemoteAddr() net.Addr { return &net.UnixAddr{Net: "proxy", Name: "proxy"} }

func (p *proxy) connect(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{KeepAlive: keepAlive, Resolver: p.resolver}
	dial := dialer.DialContext
	if p.url.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	for attempt := 1; ; attempt++ {
		conn, err := dial(ctx, "tcp", p.url.Host)
		if err == nil {
			return conn, nil
		}
		if attempt == proxyDials || Sleep(ctx, proxyRedialWait) != nil {
			return nil, haltf("the proxy %s cannot be reached: %w", p, err)
		}
	}
}

// tunnelToAddress gives the proxy an address that was checked in place of a name, which could resolve anew.
func (p *proxy) tunnelToAddress(ctx context.Context, address string) (conn net.Conn, err error) {
	host, port, _ := net.SplitHostPort(address) // net/http has joined them.
	addrs, err := p.lookUp(ctx, host)
	byFamily := func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() } // Many proxies lack IPv6.
	for _, addr := range slices.SortedStableFunc(slices.Values(addrs), byFamily) {
		conn, err = p.tunnel(ctx, net.JoinHostPort(addr.Unmap().String(), port))
		if _, tryNext := errors.AsType[*Failure](err); !tryNext || ctx.Err() != nil {
			break
		}
	}
	return conn, err
}

func (p *proxy) tunnel(ctx context.Context, address string) (net.Conn, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if p.isHTTP() {
		err = p.askHTTP(conn, address)
	} else {
		err = p.askSOCKS(conn, address)
	}
	if !keep() {
		return nil, unconnected(address, "it timed out")
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p *proxy) askHTTP(conn net.Conn, address string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := p.url.User; user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return p.handshakeFailed(err, address)
	}
	// Nothing is buffered past the header, since the client speaks first in TLS.
	resp, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxHeaderBytes)), req) //nolint:bodyclose // It is the tunnel.
	if err != nil {
		return p.handshakeFailed(err, address)
	}
	if resp.StatusCode/100 != 2 {
		return p.refusal(resp.StatusCode, address)
	}
	return nil
}

func (p *proxy) askSOCKS(conn net.Conn, address string) error {
	var auth *socks.Auth
	if user := p.url.User; user != nil {
		auth = &socks.Auth{User: user.Username()}
		auth.Password, _ = user.Password()
	}
	dialer, err := socks.SOCKS5("tcp", p.url.Host, auth, dialled{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", address)
	}
	if err == nil {
		return nil
	}
	// The package has no error values.
	if _, reply, refused := strings.Cut(err.Error(), "unknown error "); refused {
		return unconnected(address, reply)
	}
	if strings.Contains(err.Error(), "authentication") || strings.Contains(err.Error(), "username/password") {
		return haltf("the proxy %s needs credentials, or does not accept those given", p)
	}
	return p.handshakeFailed(err, address)
}

// handshakeFailed quotes nothing that the proxy sent, which may repeat the credentials. Some hang up on a host that is down.
func (p *proxy) handshakeFailed(err error, address string) error {
	_, wasReset := errors.AsType[*os.SyscallError](err)
	if wasReset || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return unconnected(address, "it hung up")
	}
	return haltf("%s does not answer as a proxy of that kind", p)
}

// dialled is a dialer that has its connection already.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }
