package embed

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// requestBody asks for no encoding: every server has the default.
type requestBody struct {
	Model      string   `json:"model"`
	Input      []string `json:"input"`
	Dimensions int      `json:"dimensions,omitempty"`
}

// reply is the part of a response that is used.
type reply struct {
	// unreadable is why the body was of no use. It quotes at most one character of it.
	unreadable error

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

// isTooLong recognises llama.cpp's message for an input with too many tokens, and OpenAI's.
func (e replyError) isTooLong() bool {
	return strings.Contains(e.Message, "too large to process") || strings.Contains(e.Message, "maximum context length")
}

func readReply(body []byte, limit int) reply {
	if len(body) > limit {
		return reply{unreadable: fmt.Errorf("the answer is over %s bytes, which is too large for its vectors", textutil.Number(limit))}
	}
	var got reply
	err := json.Unmarshal(body, &got)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return reply{unreadable: fmt.Errorf("the answer is not JSON: %w, at byte %d; is the base URL right?", wrong, wrong.Offset)}
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return reply{unreadable: fmt.Errorf("the answer is not in OpenAI's form: %s has the wrong type", cmp.Or(wrong.Field, "the whole"))}
	}
	got.unreadable = err
	return got
}

// vectors returns one for each input, in the inputs' order.
func (r reply) vectors(inputs int) ([][]float32, error) {
	if r.unreadable != nil {
		return nil, r.unreadable
	}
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
