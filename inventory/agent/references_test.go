package agent_test

import (
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAnAgentLearnsWhatWasChecked(t *testing.T) {
	store := memory.New()
	routes := testsite.Routes{
		origin + "/":      testsite.Links("/about", "http://friend.example/", "http://friend.example/gone"),
		origin + "/about": testsite.HTML(`<img src="/oven.jpg" alt="Our oven"><a href="http://club.example/members">The club</a>`),
		"friend.example/": testsite.HTML("Hello"),
		"/members":        testsite.Status(http.StatusForbidden),
	}
	must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{Check: []storage.Check{storage.CheckOutside}}, routes))
	session := connect(t, store, agent.Config{})

	const tool = "get_outbound_links"
	for _, c := range []struct{ tool, arguments, want string }{
		{"get_site_inventory", `{}`, `"check":"outside","alive":1,"dead":1,"unknown":1*"not_checked":"assets were not checked*--check assets`},
		{"get_findings", `{"id":"outside.broken"}`, `"target":"http://friend.example/gone"`},
		{"get_findings", `{"url":"http://friend.example/gone","site":"kitchen.example"}`, `"total":1,*"rule":"outside.broken"`},
		{tool, `{"check":"outside"}`, `"total":3,"references":[*"verdict":"dead"*"verdict":"unknown"*"verdict":"alive"`},
		{tool, `{"verdict":"unknown"}`, `"total":1,"references":[{"url":"http://club.example/members"*"status":403*"pages":["/about"]`},
		{tool, `{"check":"outside","broken_only":true}`, `"total":1,"references":[{"url":"http://friend.example/gone"`},
		{tool, `{"verdict":"dead","url":"/about"}`, `"unknown":"assets were not checked*"total":0,"references":[]`},
		{tool, `{"check":"assets","url":"/about"}`, `"url":"/oven.jpg","roles":["image"],"verdict":"unchecked","texts":["Our oven"]`},
		{tool, `{"url":"/","broken_only":true}`, `"total":1,"links":[{"target":"http://friend.example/gone"*"verdict":"dead"`},
	} {
		call{Tool: c.tool, Arguments: c.arguments, Want: []string{c.want}}.Check(t, session, origin, false)
	}
	for arguments, want := range map[string]string{
		`{}`:                                     "Give a url",
		`{"verdict":"broken"}`:                   "dead unknown unchecked alive",
		`{"check":"assets","content_only":true}`: "cannot be given with check",
	} {
		call{Tool: tool, Arguments: arguments, Want: []string{want}}.Check(t, session, origin, true)
	}
}
