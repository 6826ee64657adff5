// Graph runs the link graph and the near-duplicate search on articles that a program
// already has, with no crawl and no storage.
//
//	go run ./examples/graph
package main

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
)

// article is a row of an imagined help centre's database.
type article struct {
	slug, text string
	links      []string
}

const resetSteps = "Choose Forgot password on the sign-in screen and enter the address that you registered with. " +
	"We send a link that works once and lasts for an hour. Open it, type the new password twice, and sign in again on each of your devices."

var articles = []article{
	{"home", "What do you need help with?", []string{"billing", "password"}},
	{"billing", "Invoices go out on the first of the month.", []string{"home", "refunds", "vat"}},
	{"refunds", "A refund takes five working days.", []string{"billing"}},
	{"reset-password", resetSteps, []string{"home"}},
	{"lost-password", resetSteps + " Good luck!", []string{"home"}},
}

func main() {
	pages := []sitewalk.GraphPage{
		{URL: "password", RedirectsTo: "reset-password"},
		{URL: "vat", Broken: true},
	}
	var signed []sitewalk.SignedPage
	for _, article := range articles {
		page := sitewalk.GraphPage{URL: article.slug}
		for _, slug := range article.links {
			page.Links = append(page.Links, sitewalk.GraphLink{URL: slug})
		}
		pages = append(pages, page)
		signed = append(signed, sitewalk.SignedPage{URL: article.slug, Signature: sitewalk.Sign(article.text)})
	}

	for _, node := range sitewalk.LinkGraph("home", slices.Values(pages)) {
		depth := "no path from home"
		if node.Depth != nil {
			depth = fmt.Sprint("depth ", *node.Depth)
		}
		fmt.Printf("%-15s score %5.1f, %d inbound, %s\n", node.URL, node.LinkScore, node.Inbound, depth)
		for _, broken := range node.BrokenLinks {
			fmt.Printf("%-15s has a broken link to %s\n", "", broken)
		}
	}
	fmt.Println("near-duplicates:", sitewalk.NearDuplicates(signed))
}
