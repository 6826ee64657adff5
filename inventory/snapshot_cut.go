package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// cutAmong returns those of some pages whose text goes on past the crawl's limit.
func (s *snapshot) cutAmong(ctx context.Context, pages []int) (cut []int, err error) {
	limit := storeio.TextLimitOf(&s.crawl.Crawl)
	large := slices.DeleteFunc(slices.Clone(pages), func(page int) bool { return !limit.MayCut(&s.pages[page]) })
	for page, err := range s.read(ctx, large, parts{text: true}) {
		if err != nil {
			return nil, err
		}
		if limit.Cuts(page.text) {
			cut = append(cut, page.index)
		}
	}
	return cut, nil
}

// cutText says how many pages' text was cut, or is empty if none was.
func (s *snapshot) cutText(ctx context.Context) (string, error) {
	reason, err := s.cut.get(ctx, func() (*string, error) {
		cut, err := s.cutAmong(ctx, s.all())
		if len(cut) == 0 {
			return new(""), err
		}
		limit := int(storeio.TextLimitOf(&s.crawl.Crawl))
		return new(fmt.Sprintf("the crawl kept only the first %s of the text of %s, such as %s",
			textutil.Plural(limit, "byte"), textutil.Plural(len(cut), "page"), s.pages[cut[0]].URL)), nil
	})
	if err != nil {
		return "", err
	}
	return *reason, nil
}
