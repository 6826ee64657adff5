package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// printArray writes items as [app.print] would a slice of them in JSON, without holding them all. After an error the array
// is left open, so that no reader takes a part for the whole.
func printArray[T any](w io.Writer, items iter.Seq2[T, error]) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(textutil.EscapeJSON(&encoded))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("  ", "  ")
	out := bufio.NewWriter(w)
	before, end := "[\n  ", "[]\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		encoded.Reset()
		encoded.WriteString(before)
		if err := encoder.Encode(item); err != nil {
			return err
		}
		if _, err := out.Write(bytes.TrimSuffix(encoded.Bytes(), []byte("\n"))); err != nil {
			return err
		}
		before, end = ",\n  ", "\n]\n"
	}
	if _, err := out.WriteString(end); err != nil {
		return err
	}
	return out.Flush()
}
