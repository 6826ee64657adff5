package embed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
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
	api := fetch.API{Transport: c.config.Transport, Timeout: requestTimeout}
	request := requestBody{Model: c.config.Model, Input: inputs, Dimensions: c.config.Dimensions}
	limit := len(inputs) * maxReplyPerText
	for retries := 0; ; retries++ {
		response, err := api.Call(ctx, c.config.BaseURL+"/embeddings", c.config.Key, request, limit+1)
		got := readReply(response.Body, limit)
		allowed := 0
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			if !errors.Is(err, context.DeadlineExceeded) {
				allowed = maxRedials
			}
			err = errors.New("the server did not answer: " + secret.Quote(err.Error(), c.config.Key))
		case response.Status == http.StatusOK && got.Error == (replyError{}):
			vectors, err := got.vectors(len(inputs))
			if err == nil {
				err = c.checkLengths(vectors)
			}
			return vectors, err
		default:
			allowed, err = c.refusal(response.Status, got.Error)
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
	message := failure.Message
	switch {
	case status == http.StatusUnauthorized && c.config.Key == "":
		err = errors.New("the server needs an API key")
	case status == http.StatusUnauthorized:
		// Its message is left out, since OpenAI's repeats both ends of the key.
		message = ""
		err = errors.New("the server refused the API key")
	case failure.Type == "insufficient_quota":
		err = errors.New("the account has no credit or quota left")
	case failure.isTooLong():
		err = errInputTooLong
	case status == http.StatusNotFound:
		model := secret.Quote(c.config.Model, c.config.Key)
		err = fmt.Errorf("the server has no model %q, or the base URL, which usually ends in /v1, is wrong", model)
	case status/100 == 3:
		err = errors.New("the server redirects, which is not followed; give the final address as the base URL")
	case status == http.StatusTooManyRequests:
		retries = maxRetries
		err = errors.New("the server's rate limit is still exceeded after waiting")
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		retries = maxRetries
		err = errors.New("the server is failing")
	default:
		err = errors.New("the server refused the request")
	}
	if message != "" {
		message = ": " + secret.Quote(message, c.config.Key)
	}
	return retries, fmt.Errorf("%w (HTTP %d%s)", err, status, message)
}
