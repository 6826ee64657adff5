package redirects

import (
	"path"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/successor"
	"github.com/sitewalk-go/sitewalk/storage"
)

// isFile reports whether a row is a linked file that no reader read, such as a PDF. Only its name, type and size are known.
func isFile(row *model.Row) bool {
	return row.Outcome == storage.OutcomeNotHTML && !row.Utility() && !isMasked(row.URL)
}

func fileName(row *model.Row) string {
	return strings.ToLower(urls.Unescape(path.Base(urls.RequestURI(row.URL))))
}

// missingFiles returns the files of an earlier crawl that no newer crawl had.
func (p *pastCrawls) missingFiles(s *snapshot.Snapshot, age int) (missing []*model.Row) {
	for _, row := range model.Filter(s.Rows, isFile) {
		if p.noteMissing(row, age) {
			missing = append(missing, row)
		}
	}
	return missing
}

// matchFile finds the one live file that has an old one's name and type, and did not stand beside it.
func (n *newSite) matchFile(old *snapshot.Snapshot, file *model.Row) successor.Match {
	place := strings.TrimPrefix(file.URL, rootOf(old))
	named := model.Filter(n.files[fileName(file)], func(live *model.Row) bool {
		beside := old.Row(n.live(live.URL))
		return live.ContentType == file.ContentType && (beside == nil || !isFile(beside))
	})
	placed := model.Filter(named, func(live *model.Row) bool { return live.URL == n.root+place })
	sized := model.Filter(named, func(live *model.Row) bool { return live.Size > 0 && live.Size == file.Size })
	switch {
	case len(placed) == 1:
		return successor.Match{URL: n.live(placed[0].URL), Confidence: 0.95, Reason: "a file with the same path"}
	case len(sized) == 1:
		return successor.Match{URL: n.live(sized[0].URL), Confidence: 0.95, Reason: "a file with the same name and size"}
	case len(named) == 1:
		return successor.Match{URL: n.live(named[0].URL), Confidence: 0.65, Reason: "a file with the same name"}
	case len(named) > 1:
		return successor.Match{Reason: "no target: several files have its name"}
	}
	return successor.Match{Reason: "no target: no new file has its name"}
}
