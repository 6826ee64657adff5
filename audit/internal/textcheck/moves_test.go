package textcheck

import (
	"strings"
	"testing"
)

func TestWhichRedirectsAreWorthAnEdit(t *testing.T) {
	for want, moves := range map[string]string{
		"moved": `
			https://old.example/guide/soap https://new.example/guide/soap
			https://example.com/2019/soap https://example.com/blog/soap
			https://example.com/blog https://blog.example.com/
			https://ann.github.io/lather https://lather.dev/
			https://soap.org/ https://lather.org/
			https://soap.io/docs https://soap.com/docs
			https://soap.com/docs https://soap.ai/docs
			https://example.com:8080/soap https://example.com/soap
			https://example.com/reference/soap https://example.com/api/soap
			https://example.com/people/ann https://example.com/authors/ann
			https://example.com/en/latest/soap https://example.com/en/latest/bars/soap
			https://example.com/blog/our-latest-soap https://example.com/news/our-latest-soap
			https://twitter.com/soap https://x.com/soap`,
		"homepage": `
			https://example.com/products/soap https://example.com/
			https://example.com/soap https://www.example.com/en-us/
			https://example.com/a/b.html https://example.com/home
			https://example.com/news/current-affairs https://example.com/
			https://bought.example/news/2019/soap https://buyer.example/`,
		"quiet": `
			http://example.com/soap https://www.example.com/Soap/
			https://example.com/index.html https://example.com/
			https://example.com/ https://example.com/welcome
			https://example.com/en/ https://example.com/
			https://example.com/soap https://example.com/de-de/soap
			https://example.com/soap https://example.co.uk/soap
			https://example.com/soap https://de.example.com/soap
			https://example.com/q/123 https://example.com/q/123/how-to-make-soap
			https://example.com/?p=12 https://example.com/soap
			https://bit.ly/soap https://example.com/
			https://sho.rt/a8Xk2 https://example.com/soap
			https://doi.org/10.1000/182 https://journal.example/article/9
			https://go.example.com/fwlink/?id=3 https://example.com/
			https://shop.example/item?aff_id=7 https://shop.example/soap
			https://social.example/sharer.php?u=https%3A%2F%2Fa.example https://social.example/post/new
			https://example.com/docs/latest/soap https://example.com/docs/3.1/soap
			https://example.com/get/soap.zip https://files.example/9f.zip?X-Amz-Signature=1
			https://example.com/team/plans https://accounts.example.com/?continue=plans
			https://example.com/dashboard https://example.com/`,
	} {
		for line := range strings.Lines(strings.TrimSpace(moves)) {
			move, got := Move{strings.Fields(line)[0], strings.Fields(line)[1]}, "moved"
			if move.EndsAtHomepage() {
				got = "homepage"
			} else if move.IsSlight() || move.IsMeant() {
				got = "quiet"
			}
			if got != want {
				t.Errorf("%v is %s, want %s", move, got, want)
			}
		}
	}
}

func TestTheSizesThatAQueryAsksForAreOneUpload(t *testing.T) {
	const resizer = "https://example.com/image?url=%2F"
	for query, want := range map[string]bool{"cat.jpg&w=1080&q=75": true, "cat.jpg": true, "dog.jpg&w=640&q=75": false} {
		if got := UploadKey(resizer+query) == UploadKey(resizer+"cat.jpg&w=640&q=75"); got != want {
			t.Errorf("%s is a size of cat.jpg: %t, want %t", query, got, want)
		}
	}
}

func TestTheSizesOfAnImageAreOneUpload(t *testing.T) {
	const folder = "https://example.com/up/"
	for name, want := range map[string]bool{
		"cat-300x200.jpg": true, "cat@2x.jpg": true, "cat-scaled.jpg?v=2": true, "320px-cat.jpg": true, "cat_640w.webp": true,
		"cat-2.jpg": false, "cat.css": false, "old/cat.jpg": false,
	} {
		if got := UploadKey(folder+name) == UploadKey(folder+"cat.jpg"); got != want {
			t.Errorf("%s is a size of cat.jpg: %t, want %t", name, got, want)
		}
	}
}
