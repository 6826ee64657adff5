package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
)

// sendTimeout is under the time that a service gives its OnAlert, so that the problem is the webhook's to word.
const sendTimeout = 15 * time.Second

// WebhookConfig sets up a [Webhook]. Neither its URL nor its Secret is ever stored, logged or put in an error.
type WebhookConfig struct {
	// URL is the http or https address to post to. It may hold a token or a password. It is required.
	URL string
	// Secret is "whsec_" and at least 24 random bytes in base64. While you replace one, give both with a space between
	// them, and each request is signed with both. It is required.
	Secret string
	// AllowPrivate lets the receiver be on a loopback, private or link-local address. Default: off. Leave it so
	// where others choose the URL, or they can post to your internal network.
	AllowPrivate bool
	// Resolver looks the receiver's name up. Default: the system's.
	Resolver *net.Resolver
}

// Webhook posts alerts as JSON, signed by the Standard Webhooks convention. It is safe for concurrent use, and
// keeps no connection open.
type Webhook struct {
	config WebhookConfig
	keys   [][]byte
}

// NewWebhook returns a webhook, and makes no request. Its error matches [sitewalk.ErrInvalid].
func NewWebhook(config WebhookConfig) (*Webhook, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, fmt.Errorf("%w webhook URL: it must be a whole address that starts with https:// or http://", sitewalk.ErrInvalid)
	}
	keys, err := parseSecret(config.Secret)
	if err != nil {
		return nil, err
	}
	return &Webhook{config: config, keys: keys}, nil
}

// Send posts an alert once, and returns nil if the answer is a 2xx. It waits for up to 15 seconds, follows no redirect,
// and does not read the answer's body.
func (w *Webhook) Send(ctx context.Context, alert Alert) error {
	request, err := w.request(ctx, alert)
	if err != nil {
		return err
	}
	transport := fetch.NewTransport(w.config.Resolver, w.config.AllowPrivate, 1, sendTimeout)
	defer transport.Close()
	transport.TLSClientConfig = nil // A crawl's accepts outdated protocols.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := http.Client{Transport: transport, Timeout: sendTimeout, CheckRedirect: noRedirect}
	response, err := client.Do(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return reworded(err)
	}
	defer response.Body.Close()
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("the receiver answered %d, and redirects are not followed", response.StatusCode)
	}
	return fmt.Errorf("the receiver answered %d", response.StatusCode)
}

func (w *Webhook) request(ctx context.Context, alert Alert) (*http.Request, error) {
	body, err := json.Marshal(alert)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.config.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the webhook's request cannot be made") // The error may quote the URL.
	}
	header := request.Header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "sitewalk")
	header.Set(idHeader, alert.ID)
	header.Set(timestampHeader, strconv.FormatInt(time.Now().Unix(), 10))
	header.Set(signatureHeader, strings.Join(signatures(header, body, w.keys), " "))
	return request, nil
}

// reworded replaces a request's error, whose own text may quote the answer or the address. Either can hold a token.
func reworded(err error) error {
	if guard, ok := errors.AsType[*fetch.Failure](err); ok {
		return fmt.Errorf("the receiver's address: %w", guard)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the receiver's name could not be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the receiver's TLS certificate is expired, untrusted or for another name")
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return fmt.Errorf("the receiver did not answer within %s", sendTimeout)
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return fmt.Errorf("the receiver could not be reached: %w", call.Err)
	}
	return errors.New("the receiver closed the connection, or its answer was not valid HTTP or TLS")
}
