package preview

import (
	"context"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

// fieldsKey and keptFields are how package extract, which lies above this one, stores a site's fields.
const fieldsKey = "sitewalk/fields"

type keptFields struct {
	Fields []map[string]any `json:"fields"`
}

// copyFields brings in the fields of both sites, and the preview's where both have one name.
func (o *overlay) copyFields(ctx context.Context) error {
	var all keptFields
	taken := map[string]bool{}
	for _, site := range o.sites {
		kept, err := storeio.Value[keptFields](ctx, o.real, site, fieldsKey)
		if err != nil {
			return err
		}
		if kept == nil {
			continue
		}
		for _, field := range kept.Fields {
			if name := strings.ToLower(fmt.Sprint(field["name"])); !taken[name] {
				taken[name] = true
				all.Fields = append(all.Fields, field)
			}
		}
	}
	if all.Fields == nil {
		return nil
	}
	return storeio.Update(ctx, o, o.sites[0], fieldsKey, func(*keptFields) (*keptFields, error) { return &all, nil })
}
