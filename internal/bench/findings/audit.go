package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// auditPages returns the findings of the pages whose IDs match. It names those that cannot be crawled on standard error.
func auditPages(ctx context.Context, folder, patterns string) (found []finding, err error) {
	pages, err := wcxb.Load(folder)
	if err != nil {
		return nil, err
	}
	for _, page := range pages {
		if !matches(patterns, page.ID) {
			continue
		}
		body, err := page.HTML()
		if err != nil {
			return nil, err
		}
		result, err := auditAlone(ctx, page.URL, body)
		if err != nil {
			fmt.Fprintf(os.Stderr, "page %s is left out: %v\n", page.ID, err)
			continue
		}
		for f := range result.Findings() {
			found = append(found, finding{page.ID, f.Rule, string(f.Severity), f.URL, f.Message, f.Evidence})
		}
	}
	return found, nil
}

// auditAlone crawls a list of one URL, which follows no link.
func auditAlone(ctx context.Context, url string, body []byte) (*audit.Result, error) {
	store := memory.New()
	// Without AllowPrivate, the crawler would look the host up to see whether it is private.
	crawler, err := sitewalk.New(store, sitewalk.Options{URLs: []string{url}, AllowPrivate: true, Keep: sitewalk.KeepContent})
	if err != nil {
		return nil, err
	}
	crawl, err := crawler.With(sitewalk.Wiring{Transport: savedPage(body)}).Crawl(ctx, url)
	if err != nil {
		return nil, err
	}
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		return nil, err
	}
	return auditor.Audit(ctx, crawl)
}

// savedPage is a transport that answers every request with the page, but has no robots.txt.
type savedPage []byte

func (p savedPage) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == "/robots.txt" {
		return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
	}
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
		Body: io.NopCloser(bytes.NewReader(p)), ContentLength: int64(len(p)), Request: request,
	}, nil
}
