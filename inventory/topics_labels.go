package inventory

import (
	"cmp"
	"context"
)

// name gives each topic the title of its hub.
func (m *topicMapper) name(ctx context.Context, topics []Topic) error {
	for i := range topics {
		topics[i].Label, topics[i].Terms = cmp.Or(topics[i].Hub.Title, topics[i].Hub.URL), []string{}
	}
	return ctx.Err()
}
