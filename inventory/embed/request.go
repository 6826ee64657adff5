package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch/retry"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

const (
	// maxRetries makes waits of 1 to 32 seconds, which together outlast a limit by the minute.
	maxRetries = 6
	// maxRedials is lower, so that a server which is not running is soon reported.
	maxRedials    = 2
	maxRetryAfter = 2 * time.Minute
	// maxReplyPerText has room for 8,192 numbers, each indented on a line of its own.
	maxReplyPerText = 512 << 10
)

var errInputTooLong = errors.New("the server has no room for even a short text; for llama.cpp, raise -ub and -b")

// ask returns the vectors of one batch, trying again where that may help. Its error is the
// context's, or else it wraps nothing that could hold the key.
func (c *Client) ask(ctx context.Context, inputs []string) ([][]float32, error) {
	for retries := 0; ; retries++ {
		got, err := c.post(ctx, inputs)
		allowed := 0
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			if !errors.Is(err, context.DeadlineExceeded) {
				allowed = maxRedials
			}
			err = errors.New("the server did not answer: " + secret.Quote(err.Error(), c.config.Key))
		case got.status == http.StatusOK && got.Error == (replyError{}):
			vectors, err := got.vectors(len(inputs))
			if err == nil {
				err = c.checkLengths(vectors)
			}
			return vectors, err
		default:
			allowed, err = c.refusal(got)
		}
		if retries >= allowed {
			return nil, err
		}
		wait, asked := retry.After(got.header, time.Now())
		if !asked {
			wait = time.Second << retries
		}
		if err := retry.Sleep(ctx, min(wait, maxRetryAfter)); err != nil {
			return nil, err
		}
	}
}

// post makes one request. Its error may hold the key.
func (c *Client) post(ctx context.Context, inputs []string) (reply, error) {
	body, err := json.Marshal(requestBody{Model: c.config.Model, Input: inputs, Dimensions: c.config.Dimensions})
	if err != nil {
		return reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.BaseURL+"/embeddings", bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.config.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return reply{}, failed.Err // Without the URL, whose path may hold a secret.
		}
		return reply{}, err
	}
	defer response.Body.Close()
	limit := len(inputs) * maxReplyPerText
	if body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return reply{}, err
	}
	got := readReply(body, limit)
	got.status, got.header = response.StatusCode, response.Header
	return got, nil
}

// refusal says in plain words why a server gave no vectors, and how often it is worth asking again.
func (c *Client) refusal(got reply) (retries int, err error) {
	said := got.Error.Message
	switch {
	case got.status == http.StatusUnauthorized && c.config.Key == "":
		err = errors.New("the server needs an API key")
	case got.status == http.StatusUnauthorized:
		// Its message is left out, since OpenAI's repeats both ends of the key.
		said, err = "", errors.New("the server refused the API key")
	case got.Error.Type == "insufficient_quota":
		err = errors.New("the account has no credit or quota left")
	case got.Error.isTooLong():
		err = errInputTooLong
	case got.status == http.StatusNotFound:
		err = fmt.Errorf("the server has no model %q, or the base URL, which usually ends in /v1, is wrong", secret.Quote(c.config.Model, c.config.Key))
	case got.status/100 == 3:
		err = errors.New("the server redirects, which is not followed; give the final address as the base URL")
	case got.status == http.StatusTooManyRequests:
		retries, err = maxRetries, errors.New("the server's rate limit is still exceeded after waiting")
	case got.status >= http.StatusInternalServerError && got.status != http.StatusNotImplemented:
		retries, err = maxRetries, errors.New("the server is failing")
	default:
		err = errors.New("the server refused the request")
	}
	if said != "" {
		said = ": " + secret.Quote(said, c.config.Key)
	}
	return retries, fmt.Errorf("%w (HTTP %d%s)", err, got.status, said)
}
