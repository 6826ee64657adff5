package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
)

// The headers, the secret and the signature are those of Standard Webhooks.
const (
	idHeader        = "Webhook-Id"
	timestampHeader = "Webhook-Timestamp"
	signatureHeader = "Webhook-Signature"
	minKeyBytes     = 24
	// tolerance is how far a request's time may be from the receiver's.
	tolerance = 5 * time.Minute
	// maxBodyBytes is far above the size of any alert.
	maxBodyBytes = 1 << 20
)

// ErrUnverified matches the error for a request that is not shown to come, just now, from someone who has the secret.
var ErrUnverified = errors.New("the webhook is not verified")

// Verify reads the body of a webhook's request, and returns its alert if it was signed with the secret within five minutes
// of now. Otherwise the error matches [ErrUnverified], or [sitewalk.ErrInvalid] for a secret that is not as
// [WebhookConfig] describes. An alert can arrive twice, so go by its ID.
func Verify(r *http.Request, secret string) (Alert, error) {
	keys, err := parseSecret(secret)
	if err != nil {
		return Alert{}, err
	}
	seconds, err := strconv.ParseInt(r.Header.Get(timestampHeader), 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return Alert{}, fmt.Errorf("%w: its timestamp is missing, or over five minutes from now", ErrUnverified)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes))
	if err != nil {
		return Alert{}, fmt.Errorf("%w: reading its body: %w", ErrUnverified, err)
	}
	if !isSigned(r.Header, body, keys) {
		return Alert{}, fmt.Errorf("%w: it has no signature that matches", ErrUnverified)
	}
	var alert Alert
	if err := json.Unmarshal(body, &alert); err != nil {
		return Alert{}, fmt.Errorf("the webhook's body is no alert: %w", err)
	}
	return alert, nil
}

func isSigned(header http.Header, body []byte, keys [][]byte) bool {
	given := strings.Fields(header.Get(signatureHeader))
	for _, want := range signatures(header, body, keys) {
		if slices.ContainsFunc(given, func(got string) bool { return hmac.Equal([]byte(got), []byte(want)) }) {
			return true
		}
	}
	return false
}

// signatures signs a body, with the ID and the time in its header, once with each key.
func signatures(header http.Header, body []byte, keys [][]byte) (list []string) {
	for _, key := range keys {
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", header.Get(idHeader), header.Get(timestampHeader), body)
		list = append(list, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return list
}

// parseSecret returns the keys in a secret. Its error repeats nothing of it.
func parseSecret(secret string) (keys [][]byte, err error) {
	for part := range strings.FieldsSeq(secret) {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(part, "whsec_"), "="))
		if err != nil || len(key) < minKeyBytes {
			return nil, fmt.Errorf("%w webhook secret: it must be whsec_ followed by %d or more random bytes in base64",
				sitewalk.ErrInvalid, minKeyBytes)
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, fmt.Errorf("%w webhook secret: it is empty", sitewalk.ErrInvalid)
	}
	return keys, nil
}
