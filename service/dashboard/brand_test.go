package dashboard

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit/report"
)

const svgLogo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"/>`

// sendBrand sends the form as a browser does, which has a part for the file even if none was chosen.
func (f *fixture) sendBrand(client, file string, remove bool) answer {
	f.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(f.t, form.WriteField("client", client))
	if remove {
		must(f.t, form.WriteField("remove", "on"))
	}
	name := ""
	if file != "" {
		name = "logo.png"
	}
	part, err := form.CreateFormFile("logo", name)
	must(f.t, err)
	_, err = io.WriteString(part, file)
	must(f.t, err)
	must(f.t, form.Close())

	uploader := *f
	uploader.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Content-Type", form.FormDataContentType())
		f.handler.ServeHTTP(w, r)
	})
	sent := uploader.post(address("brand", shop), body.String())
	sent.f = f
	return sent
}

func (f *fixture) wantBrand(client, logo string) {
	f.t.Helper()
	brand, err := report.LoadBrand(f.t.Context(), f.service.Store(), shop)
	if err != nil || brand.Client != client || string(brand.Logo) != logo {
		f.t.Errorf("the brand is %.80q, want %q and %q; %v", brand, client, logo, err)
	}
}

func TestTheClientsNameAndLogoReachTheReport(t *testing.T) {
	f := newReportFixture(t, Config{}).crawlLinkingTo(shop, "/spring")
	saved := f.sendBrand(" Ann & Co ", svgLogo, false).follow().says("are saved", "Remove this logo")
	if file := saved.click("See the report").click("Download the report").says("Prepared for Ann & Co"); len(file.all("img")) != 1 {
		t.Error("the download has no logo")
	}
	f.sendBrand("Bob", "", false).follow()
	f.wantBrand("Bob", svgLogo)
	for range 2 {
		f.sendBrand("Bob", "", true).follow().lacks("Remove this logo")
		f.wantBrand("Bob", "")
	}
}

func TestABadLogoChangesNothingAndKeepsTheName(t *testing.T) {
	f := newReportFixture(t, Config{}).crawlLinkingTo(shop, "/spring")
	f.sendBrand("Ann", svgLogo, false).follow()
	for want, file := range map[string]string{
		"not a PNG, JPEG":   "<html><script>alert(1)</script>",
		"larger than 1 MiB": svgLogo + strings.Repeat(" ", 3*report.MaxLogoBytes),
	} {
		if page := f.sendBrand("Bob", file, true).is(http.StatusUnprocessableEntity).says(want); page.fields().Get("client") != "Bob" {
			t.Errorf("the form has %v", page.fields())
		}
	}
	f.sendBrand(strings.Repeat("a", 101), svgLogo, false).is(http.StatusUnprocessableEntity).says("up to 100 characters", "file again")
	f.post(address("brand", shop), "client=Bob").is(http.StatusBadRequest)
	f.wantBrand("Ann", svgLogo)
}
