package main

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestADamagedCrawlRecordIsNamedAndHoldsUpNoOther(t *testing.T) {
	for _, damage := range []string{`{"site":`, `{}`} {
		t.Run(damage, func(t *testing.T) {
			url := serve(t, testsite.HTML("<title>Mugs</title><p>Blue mugs"))
			succeed(t, "crawl "+url)
			succeed(t, "crawl "+url)
			db, err := sql.Open("sqlite", database.Default)
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			if _, err := db.ExecContext(t.Context(), `UPDATE crawl_records SET record = ? WHERE number = 2`, damage); err != nil {
				t.Fatal(err)
			}
			wantText(t, succeed(t, "crawls"), "failed")
			wantText(t, succeed(t, "search mugs"), "Blue mugs")
			_, _, stderr := command(t, "", "pages", "--crawl", "2")
			wantText(t, stderr, "crawl 2", "its record in the database is damaged")
			succeed(t, "crawl "+url)
			succeed(t, "changes")
			succeed(t, "delete --crawl 2")
			if list := succeed(t, "crawls"); strings.Contains(list, "failed") {
				t.Errorf("it is still listed:\n%s", list)
			}
		})
	}
}
