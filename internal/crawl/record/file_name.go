package record

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// The first bytes of the containers that many formats share.
const (
	zipStart      = "PK\x03\x04"
	compoundStart = "\xD0\xCF\x11\xE0"
)

// documentTypes has, by extension, the formats that [sniff] cannot tell from others. One without a start is text.
// The system's table of types is not used, as a crawl must not depend on its machine.
var documentTypes = map[string]struct{ kind, start string }{
	".docx": {"application/vnd.openxmlformats-officedocument.wordprocessingml.document", zipStart},
	".xlsx": {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", zipStart},
	".pptx": {"application/vnd.openxmlformats-officedocument.presentationml.presentation", zipStart},
	".odt":  {"application/vnd.oasis.opendocument.text", zipStart},
	".ods":  {"application/vnd.oasis.opendocument.spreadsheet", zipStart},
	".odp":  {"application/vnd.oasis.opendocument.presentation", zipStart},
	".epub": {"application/epub+zip", zipStart},
	".doc":  {"application/msword", compoundStart},
	".xls":  {"application/vnd.ms-excel", compoundStart},
	".ppt":  {"application/vnd.ms-powerpoint", compoundStart},
	".rtf":  {"application/rtf", `{\rtf`},
	".csv":  {kind: "text/csv"},
	".tsv":  {kind: "text/tab-separated-values"},
	".md":   {kind: "text/markdown"},
	".json": {kind: "application/json"},
}

// namedType returns the type that a file's name stands for, if its first bytes agree, or "".
func namedType(url string, header http.Header, head []byte) string {
	name := urls.Path(url)
	if _, parameters, err := mime.ParseMediaType(header.Get("Content-Disposition")); err == nil && parameters["filename"] != "" {
		name = parameters["filename"]
	}
	named := documentTypes[strings.ToLower(path.Ext(name))]
	if !bytes.HasPrefix(head, []byte(named.start)) || named.start == "" && sniff(head) != "text/plain" {
		return ""
	}
	return named.kind
}
