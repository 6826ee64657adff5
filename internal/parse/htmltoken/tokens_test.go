package htmltoken

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
)

// token is what a caller can learn of one.
type token struct {
	Type      html.TokenType
	Raw, Data string
	Attr      []html.Attribute
}

func byTheFullTokenizer(page string, cdata bool) (all []token) {
	full := html.NewTokenizer(strings.NewReader(page))
	for full.AllowCDATA(cdata); full.Next() != html.ErrorToken; {
		raw := string(full.Raw())
		read := full.Token()
		if read.Type == html.CommentToken || read.Type == html.DoctypeToken {
			read.Data = ""
		}
		all = append(all, token{read.Type, raw, read.Data, read.Attr})
		if read.Type == html.StartTagToken && read.Data == "noscript" {
			full.NextIsNotRawText()
		}
	}
	return all
}

// byOurs also counts the tokens that were plain.
func byOurs(page string, cdata bool) (all []token, plain int) {
	lower := strings.NewReplacer(append(strings.Split("AaBbCcDdEeFfGgHhIiJjKkLlMmNnOoPpQqRrSsTtUuVvWwXxYyZz", ""), "\x00", "\ufffd")...)
	ours := New([]byte(page))
	ours.AllowCDATA(cdata)
	for kind := ours.Next(); kind != html.ErrorToken; kind = ours.Next() {
		read := token{Type: kind, Raw: string(ours.Raw())}
		switch kind {
		case html.TextToken:
			read.Data = string(ours.Text())
		case html.StartTagToken, html.SelfClosingTagToken:
			for _, attribute := range ours.Attributes() {
				read.Attr = append(read.Attr, html.Attribute{Key: string(attribute.Name), Val: string(attribute.Value)})
			}
			fallthrough
		case html.EndTagToken:
			read.Data = lower.Replace(string(ours.Name()))
		default:
		}
		all = append(all, read)
		if kind == html.StartTagToken && read.Data == "noscript" {
			ours.NextIsNotRawText()
		}
		if ours.full == nil {
			plain++
		}
	}
	return all, plain
}

const plainPage = `<!DOCTYPE html><title>a > b</title><script src=a></script><p>1 < 2 &amp; 3 &copy;` +
	"\r\n" + `<a HREF="/?a=1&amp;b=2" title='"it"' hidden><!-- a - b --><img src=a/ alt = "">` +
	`<br/><input disabled/><svg:a viewBox="0"x="1" /></A>`

// Each "#" in a page becomes enough bytes for the full tokenizer to be dropped.
func FuzzTokensAreTheFullTokenizers(f *testing.F) {
	f.Add(`<p #>a<b>c<SCRIPT #><i>"</script><noscript #><a #><![CDATA[<d>]]><title/#><e></title><plaintext #><f>`, true)
	f.Add(plainPage, false)
	f.Add(`<a b="&#038;&#x27;&#x1F600;">&#150;<b c="&#xD800;">&#0;&#x110000;<i d="&#+1;&#x;">`, false)
	f.Add("<script>a<b&amp;\r\n</b></SCRIPT><style/>&lt;<i></style ><script><!--<script></script></script><style>&\x00</style>", false)
	for _, odd := range []string{
		`<a b="1" b="2">`, `<a b="&ampx=&lt;">`, "<a b=\"\r\x00\">", `<a ="c">`, `<a b=>`,
		`<a b=c"d>`, `<a/b>`, `<a.b>`, `<a b="`, `</a b>`, `</>`, `</1>`, `a</`, `a<`,
		`<!-->`, `<!--->`, `<!--a--!>b-->`, `<!--a--->`, `<!--a`, `<?x>`, `<!doctype`, `<title>&lt;</title>#<b>`,
		`<script>&lt;</script>`, `<style></b></style>`, `<plaintext></plaintext>`,
		`<xmp/>a</XMP>`, "<title>\r\x00</title>", "<a\x00>", `<sc\x12ipt>a<b>`,
	} {
		f.Add(odd+"#<i>", false)
	}
	f.Fuzz(func(t *testing.T, page string, cdata bool) {
		page = strings.Replace(page, "#", "x="+strings.Repeat("y", minFallbackBytes), 8)
		got, _ := byOurs(page, cdata)
		if diff := cmp.Diff(byTheFullTokenizer(page, cdata), got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

// A fuzzer is slow to put whole tags and entities side by side.
func TestMixedMarkupGivesTheFullTokenizersTokens(t *testing.T) {
	pieces := strings.Split(
		"<a|<A|<br|</a|<script|</script|</SCRIPT|<title|</title|<noscript|</noscript|<textarea|</textarea|<xmp|</xmp|>|>|>|>|/>|/|<|</|"+
			` b| B| c=| d="| e='|=|"|'|""| |x|é|.|&|&amp;|&amp|&lt;|&nbsp;|&#13;|&notit;|&copy|&raquo;|&semi;|&NewLine;|&nvlt;|&ref|&#38|_|@|`+
			`<style|</style|<script>|</script>| f="&|;|<!--|-->|-|--!>|<!|<?|<!DocType|<![CDATA[|]]>|`+
			"\r|\n|\f|\x00|"+strings.Repeat("y", minFallbackBytes), "|")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		var page strings.Builder
		for range 1 + random.IntN(16) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		got, _ := byOurs(page.String(), i%2 == 0)
		if want := byTheFullTokenizer(page.String(), i%2 == 0); !reflect.DeepEqual(want, got) {
			t.Fatalf("%q (-want +got):\n%s", page.String(), cmp.Diff(want, got))
		}
	}
}

func TestOnlyWhatIsOddGoesToTheFullTokenizer(t *testing.T) {
	for page, want := range map[string]int{
		plainPage:              0,
		"<a b b>" + "<i>a</i>": 4, // It has not yet read minFallbackBytes.
		"<p" + strings.Repeat(" a", minFallbackBytes) + ">" + plainPage:                                      1,
		"<title>" + strings.Repeat("<", minFallbackBytes) + "</title>" + plainPage:                           1,
		`<noscript><p @a.b="?c&copy=d & e"></noscript><script><!-- a --></script><!----><title>&lt;</title>`: 0,
		`<script>a<b && c</script><style>a<b</style><p title="&#38;&#x27;">`:                                 0,
	} {
		if all, plain := byOurs(page, false); len(all)-plain != want {
			t.Errorf("%d tokens of %.30q were not plain, want %d", len(all)-plain, page, want)
		}
	}
}
