package export

import (
	"io"
	"iter"

	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage"
)

type redirectRow struct {
	From     string              `json:"from" width:"50"`
	To       string              `json:"to" width:"50"`
	OK       bool                `json:"ok"`
	Problems []redirects.Problem `json:"problems" width:"24"`
	Unknown  storage.Reason      `json:"unknown"`
	Detail   string              `json:"detail" width:"60"`
	// Statuses are those of the redirects, in order.
	Statuses []int  `json:"redirect_statuses"`
	FinalURL string `json:"final_url" width:"50"`
	Status   int    `json:"status"`
}

// Redirects writes a row for each redirect that was checked.
func Redirects(w io.Writer, format Format, results iter.Seq2[redirects.Result, error]) error {
	return write(w, format, "Redirects", results, func(r *redirects.Result) redirectRow {
		row := redirectRow{
			From: r.From, To: r.To, OK: r.OK, Problems: r.Problems, Unknown: r.Unknown, Detail: r.Detail,
			Statuses: []int{}, FinalURL: r.FinalURL, Status: r.Status,
		}
		for _, hop := range r.Redirects {
			row.Statuses = append(row.Statuses, hop.Status)
		}
		return row
	})
}
