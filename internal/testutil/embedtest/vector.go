package embedtest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// Vector returns the vector that a [Server] gives a text: its terms, less the common ones, counted
// into buckets and scaled to unit length. Texts that share words are close.
func Vector(text string, dimensions int) []float32 {
	vector := make([]float32, dimensions)
	for token := range stemming.Tokens(text) {
		if !token.Common {
			vector[crc32.ChecksumIEEE([]byte(token.Term))%uint32(dimensions)]++
		}
	}
	var squares float64
	for _, count := range vector {
		squares += float64(count) * float64(count)
	}
	if squares == 0 { // No model answers with zeros.
		vector[0], squares = 1, 1
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

func answer(w http.ResponseWriter, request Request, dimensions int, inBase64 bool) {
	var data []string
	tokens := 0
	for i, input := range slices.Backward(request.Input) {
		data = append(data, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, encode(Vector(input, dimensions), inBase64)))
		tokens += len(input)
	}
	model, _ := json.Marshal(request.Model) // A string always marshals.
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"object":"list","data":[%s],"model":%s,"usage":{"prompt_tokens":%d,"total_tokens":%[3]d}}`,
		strings.Join(data, ","), model, tokens)
}

// encode cannot fail, since the numbers are finite and of a fixed size.
func encode(vector []float32, inBase64 bool) (encoded []byte) {
	if inBase64 {
		packed, _ := binary.Append(nil, binary.LittleEndian, vector)
		encoded, _ = json.Marshal(packed)
	} else {
		encoded, _ = json.Marshal(vector)
	}
	return encoded
}
