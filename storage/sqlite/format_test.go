package sqlite

import (
	"database/sql"
	"path/filepath"
	"testing"
)

func TestAMigrationKeepsTheViewsThatUsersHaveAdded(t *testing.T) {
	scripts := must(migrations())(t)
	for format := 1; format < len(scripts); format++ {
		path := filepath.Join(t.TempDir(), "x.db")
		old := must(sql.Open("sqlite", path))(t)
		must(0, migrate(t.Context(), old, scripts[:format]))(t)
		must(old.ExecContext(t.Context(), `
			CREATE VIEW broken AS SELECT source FROM links JOIN pages USING (site, crawl) WHERE url = target AND status = 404;
			ANALYZE`))(t)
		must(0, old.Close())(t)
		openStore(t, path)
		wantCounts(t, path, map[string]int{"broken": 0, "pragma_integrity_check WHERE integrity_check = 'ok'": 1})
	}
}
