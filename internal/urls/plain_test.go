package urls

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPlainOriginsAndSchemesAgreeWithTheParser(t *testing.T) {
	starts := []string{"http://", "https://", "//", "mailto:", "tel:", "?", ""}
	pieces := strings.Fields(`a a.test b-c xn--a 1 0 01 256 0x1 1.2.3.4 1.2.3. . - : :0 :80 :443 :8080 :65536 :+1 / /x ? #f @ %41 +`)
	random, room := rand.New(rand.NewPCG(1, 2)), new(Recent)
	for _, base := range bases {
		remembering := NewBase(base)
		remembering.Remember(room)
		for range 5000 {
			ref := starts[random.IntN(len(starts))]
			for range random.IntN(5) {
				ref += pieces[random.IntN(len(pieces))]
			}
			checkResolve(t, base, ref)
			want, wantErr := NewBase(base).Resolve(ref)
			if got, err := remembering.Resolve(ref); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%q against %q: remembered %+v, %v; want %+v, %v", ref, base, got, err, want, wantErr)
			}
			normal := ""
			if parsed, err := parseWeb(ref); err == nil {
				normal = clean(serialize(parsed))
			}
			if got, _ := Normalize(ref); got != normal {
				t.Fatalf("%q normalises to %q, and by the parser to %q", ref, got, normal)
			}
		}
	}
}
