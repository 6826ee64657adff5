package model

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage"
)

// CheckResults reads what the crawl's checks found, by URL. The model does not keep them, as a stored crawl can be checked again.
func (s *Site) CheckResults(ctx context.Context) (map[string]*storage.CheckResult, error) {
	return s.contents.CheckResults(ctx)
}
