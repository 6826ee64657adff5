package service_test

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestTheOperatorsProxyServesEverySiteAndIsNotStored(t *testing.T) {
	proxy := httptest.NewServer(testsite.Links()) // It answers for a host that nobody else knows.
	defer proxy.Close()
	config := service.Config{Proxy: "u:hunter2@" + proxy.Listener.Addr().String(), AllowPrivate: true}
	s := must(service.New(memory.New(), config))(t)
	site := must(s.Add(t.Context(), "", "http://intranet.test", service.Settings{}))(t)
	must(s.Work(t.Context(), service.Ticket{Site: site.Key}))(t)
	after := must(s.Site(t.Context(), site.Key))(t)
	if stored := string(must(json.Marshal(after))(t)); after.Last.Counts.OK != 1 || strings.Contains(stored, "hunter2") {
		t.Errorf("got %s", stored)
	}
}
