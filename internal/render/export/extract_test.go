package export

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/inventory/extract"
)

func TestAnUnknownValueIsNoBlankCell(t *testing.T) {
	table := &extract.Table{Fields: []extract.Field{{Name: "price"}, {Name: "sku"}}}
	table.Rows = func(yield func(extract.Row, error) bool) {
		yield(extract.Row{URL: "/hat", Values: []extract.Value{{Unknown: "too large"}, {}}}, nil)
	}
	var out strings.Builder
	if err := Extracted(&out, CSV, table); err != nil || out.String() != "url,price,sku\n/hat,#UNKNOWN: too large,\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
