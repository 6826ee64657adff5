package sqlcommon

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// jsonRow is a row whose columns of JSON are these, and whose other columns are zero.
type jsonRow [][]byte

func (r jsonRow) Scan(columns ...any) error {
	for _, column := range columns {
		if data, ok := column.(*[]byte); ok {
			*data, r = r[0], r[1:]
		}
	}
	return nil
}

// numberedRow is a crawl's row, whose second column is its number.
type numberedRow struct {
	Row
	number int64
}

func (r numberedRow) Scan(columns ...any) error {
	reflect.ValueOf(columns[1]).Elem().SetInt(r.number)
	return r.Row.Scan(columns...)
}

// filling is what to put in a record's fields, by their type.
type filling struct {
	text   string
	raw    json.RawMessage
	number int64
	time   time.Time
	// items is the length of every list, with -1 for nil.
	items int
}

// fill sets every field, so that one added later is tested too.
func (f filling) fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(f.time))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(f.raw)
	case v.CanInt():
		v.SetInt(f.number)
	case v.CanFloat():
		v.SetFloat(float64(f.number) / 7e9)
	case kind == reflect.Bool:
		v.SetBool(f.number != 0)
	case kind == reflect.String:
		v.SetString(f.text)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
	case kind == reflect.Slice:
		if f.items >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), f.items, f.items))
		}
		for i := range v.Len() {
			f.fill(v.Index(i))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		f.items = max(f.items, 0) // A header whose values are nil would come back with an empty list. No response has one.
		for _, key := range []string{f.text, f.text + "2"} {
			value := reflect.New(v.Type().Elem()).Elem()
			f.fill(value)
			v.SetMapIndex(reflect.ValueOf(key), value)
			f.text += "more"
		}
	default:
		panic("there is no filling for " + v.Type().String())
	}
}

// written returns a filled record as the adapters write it, and what the standard library reads from that.
func written[T any](t *testing.T, f filling) (data []byte, want T) {
	t.Helper()
	var record T
	f.fill(reflect.ValueOf(&record).Elem())
	data, err := json.Marshal(record)
	if err != nil {
		t.Skip("no adapter could write it:", err)
	}
	if err := json.Unmarshal(data, &want); err != nil {
		t.Fatal(err)
	}
	return data, want
}

func wantScanned[T any](t *testing.T, scan func(Row, *T) error, want T, row ...[]byte) {
	t.Helper()
	var got T
	err := scan(jsonRow(row), &got)
	for _, column := range row {
		clear(column) // A record must not point into its row.
	}
	sameTime := cmp.Comparer(func(a, b time.Time) bool { return a.Format(time.RFC3339Nano) == b.Format(time.RFC3339Nano) })
	if diff := cmp.Diff(want, got, sameTime); diff != "" || err != nil {
		t.Errorf("%T, error %v (-want +got):\n%s", got, err, diff)
	}
}

func FuzzRecordsAreReadAsByTheStandardLibrary(f *testing.F) {
	f.Add("plain", `{"a":[1,2.5e3,null]}`, int64(200), int64(1_700_000_000), int16(0), uint8(3))
	f.Add("\"\\/<&>\b\f\n\r\t\x00\x7f é\u2028😀\xff", `"\ud83d\ude00\ud800\/ \\"`, int64(math.MaxInt64), int64(1), int16(330), uint8(13))
	f.Add(`\u0041\`, "null", int64(math.MinInt64), int64(-1_500_000_000), int16(-720), uint8(2))
	f.Add("", "-0.0E+999", int64(0), int64(0), int16(-1), uint8(1))
	f.Add("null", "", int64(-1), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC).Unix(), int16(0), uint8(0))
	f.Add("deep", strings.Repeat("[", 9000)+"\"\xff\x7f\""+strings.Repeat("]", 9000),
		int64(1), time.Date(0, 2, 29, 0, 0, 0, 0, time.UTC).Unix(), int16(840), uint8(2))
	f.Fuzz(func(t *testing.T, text, raw string, number, seconds int64, eastMinutes int16, items uint8) {
		fill := filling{text: text, raw: json.RawMessage(raw), number: number, items: int(items%16) - 1}
		if seconds != 0 {
			fill.time = time.Unix(seconds, max(number%1e9, 0)).In(time.FixedZone("", 60*int(eastMinutes)))
		}
		pageRest, page := written[storage.Page](t, fill)
		graphRest, _ := written[storage.Graph](t, fill)
		wantScanned(t, ScanPage, page, pageRest, graphRest)
		record, crawl := written[storage.Crawl](t, fill)
		wantScanned(t, func(row Row, got *storage.Crawl) error {
			return ScanCrawl(numberedRow{row, crawl.ID}, got)
		}, crawl, record)
		rest, queued := written[storage.QueuedURL](t, fill)
		wantScanned(t, ScanQueued, queued, rest)
	})
}
