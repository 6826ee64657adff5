package model

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// fill sets every string in a value, and gives each list and pointer something to hold.
func fill(v reflect.Value, next func() string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(next())
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), next)
		fill(v.Index(1), next)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, next)
			}
		}
	default:
	}
}

func TestPackingChangesNoRecord(t *testing.T) {
	// A short period repeats strings within a record and between records, and the longest outlasts what the packer remembers.
	for _, period := range []int{1, 2, 3, 7, 100, 1 << 30} {
		record := func(n int) (page storage.Page) {
			n *= 61
			fill(reflect.ValueOf(&page).Elem(), func() string {
				n++
				return fmt.Sprintf("%.0d", n%period) // 0 is empty.
			})
			return page
		}
		var p packer
		packed := make([]*storage.Page, maxRecent/16)
		for i := range packed {
			packed[i] = p.pack(new(record(i)))
		}
		for i, got := range packed {
			if want := new(record(i)); !reflect.DeepEqual(want, got) {
				t.Fatalf("period %d, record %d (-given +packed):\n%s", period, i, cmp.Diff(want, got))
			}
		}
	}
}

func TestPackingSharesOnlyWhatIsEqual(t *testing.T) {
	var p packer
	pack := func(robots ...string) *storage.Page {
		return p.pack(&storage.Page{
			Robots: robots, Skeleton: &storage.Skeleton{Body: "post"}, Graph: new(storage.Graph),
			Extracted: []storage.Extracted{{Name: "price", Value: json.RawMessage("1")}},
		})
	}
	a, b, other := pack("ab", "c"), pack("ab", "c"), pack("a", "bc")
	if &a.Robots[0] != &b.Robots[0] || a.Skeleton != b.Skeleton || &a.Extracted[0] != &b.Extracted[0] {
		t.Error("equal parts have a copy each")
	}
	if other.Robots[0] != "a" || a.Graph == b.Graph {
		t.Errorf("robots %q, and one graph for two pages: %t", other.Robots, a.Graph == b.Graph)
	}
}
