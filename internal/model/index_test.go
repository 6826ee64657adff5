package model

import (
	"fmt"
	"testing"
)

func TestTheIndexFindsEveryRowAndNoOther(t *testing.T) {
	var rows []*Row
	for size := range 200 {
		site := &Site{Rows: rows, byURL: newURLIndex(rows)}
		for _, row := range rows {
			if site.Row(row.URL) != row || site.Row(row.URL+"/") != nil {
				t.Fatalf("among %d rows, %s is missed or found for another URL", size, row.URL)
			}
		}
		if site.Row("") != nil {
			t.Fatalf("among %d rows, the empty URL has one", size)
		}
		rows = append(rows, &Row{ID: size, URL: fmt.Sprint("https://site.example/", size)})
	}
}
