package embed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

const (
	// requestTimeout leaves time for a full batch on a processor without a GPU.
	requestTimeout = 10 * time.Minute
	// maxRetries makes waits of 1 to 32 seconds, which together outlast a limit by the minute.
	maxRetries = 6
	// maxRedials is lower, so that a server which is not running is soon reported.
	maxRedials    = 2
	maxRetryAfter = 2 * time.Minute
	// maxReplyPerText has room for 8,192 numbers, each indented on a line of its own.
	maxReplyPerText = 512 << 10
)

// ask returns the vectors of one batch, trying again where that may help. If mayShrink is set, a refusal
// that the batch's size could explain comes back at once, as a [*sizeRefusal]. No error shows the key.
func (c *Client) ask(ctx context.Context, inputs []string, mayShrink bool) ([][]float32, error) {
	api := fetch.API{Transport: c.config.Transport, Timeout: requestTimeout}
	request := requestBody{Model: c.config.Model, Input: inputs, Dimensions: c.config.Dimensions}
	limit := len(inputs) * maxReplyPerText
	for retries := 0; ; retries++ {
		response, err := api.Call(ctx, c.config.BaseURL+"/embeddings", c.config.Key, request, limit+1)
		got, unreadable := readReply(response.Body, limit)
		allowed := 0
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			if !errors.Is(err, context.DeadlineExceeded) {
				allowed = maxRedials
			}
			err = &sitewalk.APIError{Problem: "the server did not answer", Status: response.Status, Err: secret.WithoutKey(err, c.config.Key)}
		case response.Status == http.StatusOK && unreadable != nil:
			return nil, unreadable
		case response.Status == http.StatusOK && got.Error == (replyError{}):
			vectors, err := got.vectors(len(inputs))
			if err == nil {
				err = c.checkLengths(vectors)
			}
			return vectors, err
		default:
			allowed, err = c.refusal(response.Status, got.Error)
			if mayShrink && mayBeForSize(response, got.Error) {
				return nil, &sizeRefusal{err, response.Status}
			}
		}
		if retries >= allowed {
			return nil, err
		}
		wait, asked := fetch.RetryAfter(response.Header, time.Now())
		if !asked {
			wait = time.Second << retries
		}
		if err := fetch.Sleep(ctx, min(wait, maxRetryAfter)); err != nil {
			return nil, err
		}
	}
}

// refusal says in plain words why a server gave no vectors, and how often it is worth asking again.
func (c *Client) refusal(status int, failure replyError) (retries int, err error) {
	message, why := failure.Message, "the server refused the request"
	switch {
	case status == http.StatusUnauthorized && c.config.Key == "":
		why = "the server needs an API key"
	case status == http.StatusUnauthorized:
		// Its message is left out, since OpenAI's repeats both ends of the key.
		message = ""
		why = "the server refused the API key"
	case failure.isQuota():
		why = "the account has no credit or quota left"
	case status == http.StatusNotFound:
		model := secret.Quote(c.config.Model, c.config.Key)
		why = fmt.Sprintf("the server has no model %q, or the base URL, which usually ends in /v1, is wrong", model)
	case status/100 == 3:
		why = "the server redirects, which is not followed; give the final address as the base URL"
	case status == http.StatusTooManyRequests:
		retries, why = maxRetries, "the server's rate limit is still exceeded after waiting"
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		retries, why = maxRetries, "the server is failing"
	}
	return retries, &sitewalk.APIError{Problem: why, Status: status, Message: secret.Quote(message, c.config.Key)}
}

// requestBody asks for no encoding: every server has the default.
type requestBody struct {
	Model      string   `json:"model"`
	Input      []string `json:"input"`
	Dimensions int      `json:"dimensions,omitempty"`
}

type reply struct {
	Data []struct {
		Index     int             `json:"index"`
		Embedding json.RawMessage `json:"embedding"`
	} `json:"data"`
	Error replyError `json:"error"`
}

// replyError leaves out "code", which is a string, a number or null, and says no more than the status and the type.
type replyError struct {
	Message string `json:"message"`
	Type    string `json:"type"`
}

// UnmarshalJSON also takes the bare message that some servers send.
func (e *replyError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &e.Message) == nil {
		return nil
	}
	type object replyError
	return json.Unmarshal(data, (*object)(e))
}

func (e replyError) isQuota() bool { return e.Type == "insufficient_quota" }

// readReply's error quotes at most one character of the body.
func readReply(body []byte, limit int) (got reply, err error) {
	if len(body) > limit {
		return reply{}, fmt.Errorf("the answer is over %s bytes, which is too large for its vectors", textutil.Number(limit))
	}
	err = json.Unmarshal(body, &got)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return reply{}, fmt.Errorf("the answer is not JSON: %w, at byte %d; is the base URL right?", wrong, wrong.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return reply{}, fmt.Errorf("the answer is not in OpenAI's form: %s has the wrong type", cmp.Or(wrong.Field, "the whole"))
	}
	return got, err
}

func (r reply) vectors(inputs int) ([][]float32, error) {
	if len(r.Data) != inputs {
		return nil, fmt.Errorf("the answer has %s for %s", textutil.Plural(len(r.Data), "vector"), textutil.Plural(inputs, "text"))
	}
	vectors := make([][]float32, inputs)
	for _, item := range r.Data {
		if item.Index < 0 || item.Index >= inputs || vectors[item.Index] != nil {
			return nil, fmt.Errorf("the answer's index %d is out of range or repeated", item.Index)
		}
		vector := decodeVector(item.Embedding)
		if len(vector) == 0 || slices.ContainsFunc(vector, isNotFinite) {
			return nil, fmt.Errorf("the answer's vector %d is not a list of finite numbers", item.Index)
		}
		vectors[item.Index] = vector
	}
	return vectors, nil
}

// decodeVector reads an array of numbers, or base64 of little-endian float32s. It returns nil for anything else.
func decodeVector(data json.RawMessage) []float32 {
	var vector []float32
	if bytes.HasPrefix(data, []byte("[")) {
		// A server may write NaN as null, which would be read as 0.
		if bytes.Contains(data, []byte("null")) || json.Unmarshal(data, &vector) != nil {
			return nil
		}
		return vector
	}
	var packed []byte
	if json.Unmarshal(data, &packed) != nil || len(packed)%4 != 0 {
		return nil
	}
	vector = make([]float32, len(packed)/4)
	_, _ = binary.Decode(packed, binary.LittleEndian, vector) // The lengths match.
	return vector
}

func isNotFinite(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }
