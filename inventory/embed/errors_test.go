package embed_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestErrorsKeepTheirCause(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		status  int
		message string
		cause   error
	}{
		"a refusal":   {Respond(403, `{"error":{"message":"not in\nyour region"}}`), 403, "not in your region", nil},
		"a failure":   {Respond(500, `{"error":"out of memory"}`), 500, "out of memory", nil},
		"half a body": {Respond(200, `{"data":[`, "Content-Length: 99"), 200, "", io.ErrUnexpectedEOF},
		"silence":     {neverAnswer, 0, "", context.DeadlineExceeded},
	} {
		_, _, err := attempt(t, test.handler)
		failure, ok := errors.AsType[*sitewalk.APIError](err)
		if !ok || failure.Status != test.status || failure.Message != test.message || !errors.Is(failure.Err, test.cause) {
			t.Errorf("%s: got %#v, from %v", name, failure, err)
		}
	}
}
