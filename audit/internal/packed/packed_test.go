package packed

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
)

// filled sets every string and bool of a struct, so that a field which is added and not packed fails the test.
func filled[T any](value *T, seed int) *T {
	fields := reflect.ValueOf(value).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.String {
			field.SetString(fmt.Sprint("é", i, " ", seed/(i+1)))
		} else if field.Kind() == reflect.Bool {
			field.SetBool(seed>>i%2 == 0)
		}
	}
	return value
}

func sampleLists(hits int) [][]engine.Hit {
	classes := []*engine.Class{filled(new(engine.Class), 0), filled(new(engine.Class), 1<<6), {}}
	lists := [][]engine.Hit{{}, {}, {}, {}}
	for i := range hits {
		h := filled(&engine.Hit{Row: int32(i % 1000), Note: filled(&engine.Note{Class: classes[i%3]}, i)}, i)
		h.URL = fmt.Sprint("https://example.com/", h.Row)
		lists[1] = append(lists[1], *h)
	}
	for i := range hits {
		lists[2] = append(lists[2], lists[1][i*7%hits])
	}
	return lists
}

func pack(lists [][]engine.Hit) [][]byte {
	var writer Writer
	for _, list := range lists {
		writer.Add(list)
	}
	return writer.Parts()
}

func TestListsComeBackAcrossParts(t *testing.T) {
	lists := sampleLists(60_000)
	parts := pack(lists)
	if len(parts) < 2 {
		t.Fatalf("there are %d parts", len(parts))
	}
	reader := NewReader(parts)
	for i, want := range lists {
		if got, err := reader.Next(); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("list %d differs, with the error %v", i, err)
		}
	}
	if _, err := reader.Next(); !errors.Is(err, ErrDamaged) {
		t.Errorf("reading past the end gave %v", err)
	}
}

func TestAPartThatIsCutShortIsDamaged(t *testing.T) {
	content, err := codec.Content(pack(sampleLists(20)[1:2])[0])
	if err != nil {
		t.Fatal(err)
	}
	for end := range content {
		if _, err := NewReader([][]byte{codec.Data(content[:end])}).Next(); !errors.Is(err, ErrDamaged) {
			t.Fatalf("cut at byte %d, it gave %v", end, err)
		}
	}
}
