package sitewalk_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAFileWithoutATypeIsKnownByItsName(t *testing.T) {
	const (
		docx, bytes   = "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "application/octet-stream"
		zip, compound = "PK\x03\x04 words", "\xD0\xCF\x11\xE0 words"
	)
	scenario(t, "if its first bytes agree", func(w *world) {
		want := map[string]string{
			"/a.DOCX?v=2": docx, "/zipped.docx": docx, "/download": docx, "/old.doc": "application/msword", "/a.csv": "text/csv",
			"/a.md": "text/plain", "/error.docx": "text/plain", "/a.xlsx": "", "/binary.csv": "",
		}
		var links []string
		for url := range want {
			links = append(links, url)
		}
		w.serve(testsite.Routes{
			"/":            testsite.Links(links...),
			"/a.DOCX?v=2":  typedFile(bytes, zip),
			"/zipped.docx": typedFile("application/zip", zip),
			"/download":    typedFile(bytes, zip, `Content-Disposition: attachment; filename="The plan.docx"`),
			"/old.doc":     typedFile(bytes, compound),
			"/a.csv":       typedFile(bytes, "a,b"),
			"/a.md":        typedFile(bytes, "# No reader has this type"),
			"/error.docx":  typedFile(bytes, "No such file"),
			"/a.xlsx":      typedFile(bytes, zip),
			"/binary.csv":  typedFile(bytes, zip),
		})
		w.readWith(readVerbatim, 0, docx, "application/msword", "text/csv", "text/plain")
		crawl := w.crawl()
		for url, kind := range want {
			equal(w.T, url, w.page(crawl, url).ReadAs, kind)
		}
	})
}
