package sitewalk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// Sign in with an http.Client, and give the crawler its jar.
func Example_signIn() {
	site := httptest.NewServer(http.HandlerFunc(membersOnly))
	defer site.Close()

	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	resp, err := client.PostForm(site.URL+"/login", url.Values{"password": {"open sesame"}}) //nolint:noctx // It keeps the example short.
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Jar: jar}).Crawl(context.Background(), site.URL)
	if err != nil {
		panic(err)
	}
	fmt.Println("pages:", crawl.Counts.OK)
	fmt.Println("signed out:", slices.Contains(crawl.Incomplete, storage.ReasonSignedOut))
	// Output:
	// pages: 1
	// signed out: false
}

func membersOnly(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("password") == "open sesame" {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "4f9d2c7a1b8e"})
	} else if _, err := r.Cookie("session"); err != nil {
		w.WriteHeader(http.StatusUnauthorized)
	} else {
		fmt.Fprint(w, "<h1>For members</h1>")
	}
}
