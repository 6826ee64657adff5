package urls

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/words"
)

// ParseList reads a file with an http(s) URL or a path on each line. It passes over
// blank lines and comments that start with "#", and takes off a spreadsheet's quotes.
func ParseList(file []byte) ([]string, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(words.FromUTF16(file)))
	var list []string
	for i, line := range strings.Split(text, "\n") {
		line = strings.Trim(strings.TrimSpace(line), `"`)
		switch {
		case line == "" || line[0] == '#':
		case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
			return nil, fmt.Errorf("line %d is not UTF-8; save the file in that encoding", i+1)
		case strings.Contains(line, "\t") || line[0] != '/' && !IsWeb(strings.ToLower(line)):
			return nil, fmt.Errorf("line %d: %q is not one URL that starts with http://, https:// or /", i+1, Redact(line))
		default:
			list = append(list, line)
		}
	}
	if list == nil {
		return nil, errors.New("it lists no URLs")
	}
	return list, nil
}
