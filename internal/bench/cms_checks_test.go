//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	plantedFolder = "wp-content/uploads/planted/"
	themeStyle    = "wp-content/themes/twentytwentyone/style.css"
	// featuredImage starts the names of one picture's sizes.
	featuredImage = "wp-content/uploads/2024/01/IMG_88"
)

var (
	assetRequest = regexp.MustCompile(`"(\w+ \S+\.(?:css|js|jpg|png|ico)(?:\?\S*)?) HTTP`)
	checkRule    = regexp.MustCompile(`^(?:asset|outside)\.`)
)

func TestWordPressWithPlantedFaults(t *testing.T) {
	home := testsite.RealSite(t, "SITEWALK_WORDPRESS")
	folder := os.Getenv("SITEWALK_WORDPRESS_FOLDER")
	if folder == "" {
		t.Skip("SITEWALK_WORDPRESS_FOLDER is not set")
	}
	outside, outsideRequests := serveOutside(t)
	plantFaults(t, filepath.Join(folder, "www"), outside)
	store, newAssetRequests := memory.New(), followLog(t, filepath.Join(folder, "access.log"))
	crawler := func(checks ...storage.Check) *sitewalk.Crawler {
		return must(sitewalk.New(store, sitewalk.Options{AllowPrivate: true, Check: checks}))(t).With(loopbackOnly(t))
	}
	auditor := must(audit.New(store, audit.Options{}))(t)

	crawl := must(crawler().Crawl(t.Context(), home))(t)
	// One HEAD for a folder that links lead into tells whether it has pages.
	probes := newAssetRequests()
	isGET := func(request string) bool { return !strings.HasPrefix(request, "HEAD ") }
	if len(probes) > len(crawl.Probes) || slices.ContainsFunc(probes, isGET) || outsideRequests.Load() > 0 {
		t.Errorf("a default crawl made %d outside requests, and these for assets: %v", outsideRequests.Load(), probes)
	}
	before := must(auditor.Audit(t.Context(), crawl))(t)

	crawl = must(crawler(storage.CheckAssets, storage.CheckOutside).Check(t.Context(), crawl.Site, crawl.ID))(t)
	asked := newAssetRequests()
	t.Logf("%d asset requests; %+v", len(asked), crawl.Checks)
	if distinct := slices.Compact(slices.Clone(asked)); len(asked) == 0 || len(distinct) < len(asked) {
		t.Errorf("%d assets took %d requests", len(distinct), len(asked))
	}
	want := []string{
		"asset.broken /" + plantedFolder + "gone.png",
		"asset.broken /" + featuredImage,
		"asset.broken /" + themeStyle,
		"asset.heavy-image /" + plantedFolder + "heavy.jpg",
		"asset.heavy-page /services/support-plan/",
		"asset.redirected /" + plantedFolder + "old.jpg",
		"asset.wrong-type /" + plantedFolder + "html.jpg",
		"outside.broken " + outside + "/gone",
		"outside.homepage " + outside + "/products/2019/router",
		"outside.moved " + outside + "/old-guide",
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, addedCauses(t, home, before, must(auditor.Audit(t.Context(), crawl))(t))); diff != "" {
		t.Errorf("the causes that the checks added (-want +got):\n%s", diff)
	}
	checkDoubts(t, crawl, outside)
}

// addedCauses describes each cause that only the later audit has, by its rule and what it concerns.
func addedCauses(t *testing.T, home string, before, after *audit.Result) (added []string) {
	variant := regexp.MustCompile(`\?ver=.*|(IMG_\d+)(?:-\d+x\d+)?\.jpg`)
	for _, cause := range after.Causes {
		if !checkRule.MatchString(cause.Rule) && len(before.Select(cause.ID)) > 0 {
			continue
		}
		t.Logf("%s %s: %s (%d URLs)", cause.Severity, cause.Rule, cause.Summary, cause.URLs)
		subjects := map[string]bool{}
		for finding := range cause.Findings() {
			subject := finding.Target
			if cause.Rule == "asset.heavy-page" {
				subject = finding.URL
			}
			subjects[strings.Replace(variant.ReplaceAllString(subject, "$1"), home, "/", 1)] = true
		}
		added = append(added, cause.Rule+" "+strings.Join(slices.Sorted(maps.Keys(subjects)), " "))
	}
	slices.Sort(added)
	return added
}

// checkDoubts wants the blocked link, and every URL that the transport refused, to be no more than in doubt.
func checkDoubts(t *testing.T, crawl *archive.Crawl, outside string) {
	sawBlocked := false
	for _, reference := range must(checked.List(t.Context(), crawl, checked.Query{}))(t) {
		isBlocked := reference.URL == outside+"/blocked"
		sawBlocked = sawBlocked || isBlocked
		inDoubt := isBlocked || !strings.HasPrefix(reference.URL, "http://127.")
		if verdict := checked.VerdictOf(reference); inDoubt != (verdict == storage.VerdictUnknown) || verdict == checked.Unchecked {
			t.Errorf("%s is %s: %+v", reference.URL, verdict, reference.Result)
		}
	}
	if !sawBlocked {
		t.Error("the blocked link is not listed")
	}
}

// loopbackOnly reaches no other host and asks no DNS server, since WordPress links to real hosts.
func loopbackOnly(t *testing.T) sitewalk.Wiring {
	refused := errors.New("the test allows loopback alone")
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
			return nil, refused
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	t.Cleanup(transport.CloseIdleConnections)
	resolver := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, refused }}
	return sitewalk.Wiring{Transport: transport, Resolver: resolver}
}

// serveOutside stands in for another site, on a loopback address of its own. It counts its requests.
func serveOutside(t *testing.T) (url string, requests *atomic.Int32) {
	mux, requests := http.NewServeMux(), new(atomic.Int32)
	for _, path := range []string{"/{$}", "/fine", "/new-guide"} {
		mux.Handle(path, testsite.HTML("<p>A page.</p>"))
	}
	mux.Handle("/old-guide", http.RedirectHandler("/new-guide", http.StatusMovedPermanently))
	mux.Handle("/products/2019/router", http.RedirectHandler("/", http.StatusMovedPermanently))
	mux.Handle("/blocked", testsite.Status(http.StatusForbidden))
	server := &httptest.Server{
		Listener: must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0"))(t),
		Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			mux.ServeHTTP(w, r)
		})},
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, requests
}

// plantFaults changes WordPress's files until the test ends. It does not touch the database.
func plantFaults(t *testing.T, root, outside string) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(name string, content []byte) {
		check(os.WriteFile(filepath.Join(root, name), content, 0o644))
		t.Cleanup(func() { check(os.Remove(filepath.Join(root, name))) })
	}
	picture := must(os.ReadFile(filepath.Join(root, featuredImage+".jpg")))(t)
	ofSize := func(size int) []byte { return slices.Concat(picture, make([]byte, size-len(picture))) }

	check(os.Mkdir(filepath.Join(root, plantedFolder), 0o755))
	t.Cleanup(func() { check(os.Remove(filepath.Join(root, plantedFolder))) })
	write(plantedFolder+"new.jpg", picture)
	write(plantedFolder+"heavy.jpg", ofSize(1500<<10))
	write(plantedFolder+"terms.jpg", picture)
	for n := range 40 {
		write(fmt.Sprintf("%sgallery-%d.jpg", plantedFolder, n+1), ofSize(180<<10))
	}
	plugin := must(os.ReadFile("testdata/faults.php"))(t)
	write("wp-content/mu-plugins/faults.php", bytes.ReplaceAll(plugin, []byte("OUTSIDE"), []byte(outside)))

	sizes := must(filepath.Glob(filepath.Join(root, featuredImage+"*")))(t)
	for _, file := range append(sizes, filepath.Join(root, themeStyle)) {
		check(os.Rename(file, file+".gone"))
		t.Cleanup(func() { check(os.Rename(file+".gone", file)) })
	}
}

// followLog returns a function that gives the asset requests which the server has logged since the last call, sorted.
func followLog(t *testing.T, name string) func() []string {
	read := must(os.Stat(name))(t).Size()
	return func() (requests []string) {
		log := must(os.ReadFile(name))(t)
		for _, match := range assetRequest.FindAllSubmatch(log[read:], -1) {
			requests = append(requests, string(match[1]))
		}
		read = int64(len(log))
		slices.Sort(requests)
		return requests
	}
}
