package audittest

import (
	"bytes"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// staticHost differs from http.FileServerFS where that would make or hide a fault: it does not
// redirect /index.html, list a folder, or declare a charset that the page lacks.
type staticHost struct {
	files fs.FS
	// root is the path at which the files are published, ending in a slash.
	root      string
	cleanURLs bool
}

func newStaticHost(url string, files fs.FS, cleanURLs bool) staticHost {
	host := staticHost{files: files, root: "/", cleanURLs: cleanURLs}
	if start, err := urls.ParseTyped(url); err == nil { // If not, the crawl says so.
		host.root = urls.Path(urls.Folder(start.URL))
	}
	return host
}

func (h staticHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.EscapedPath(), h.root) {
		http.NotFound(w, r)
		return
	}
	name := strings.SplitN(r.URL.Path, "/", strings.Count(h.root, "/")+1)
	file := name[len(name)-1]
	if file == "" || strings.HasSuffix(file, "/") {
		file += "index.html"
	}
	content, err := fs.ReadFile(h.files, file)
	if err != nil && h.cleanURLs {
		if content, err = fs.ReadFile(h.files, file+".html"); err == nil {
			file += ".html"
		}
	}
	if err == nil {
		if kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(file)), ";"); kind != "" {
			w.Header().Set("Content-Type", kind)
		}
		http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(content))
	} else if _, err := fs.Stat(h.files, file+"/index.html"); err == nil {
		folder := *r.URL
		folder.Path += "/"
		folder.RawPath = ""
		http.Redirect(w, r, folder.RequestURI(), http.StatusMovedPermanently)
	} else {
		http.NotFound(w, r)
	}
}
