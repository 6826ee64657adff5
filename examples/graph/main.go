// Graph runs the link graph and the near-duplicate search on articles that a program
// already has, with no crawl and no storage.
//
//	go run ./examples/graph
package main

import (
	"fmt"
	"log"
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
	index, err := sitewalk.NewDuplicateIndex(0.7)
	if err != nil {
		log.Fatal(err)
	}
	for _, article := range articles {
		page := sitewalk.GraphPage{URL: article.slug}
		for _, slug := range article.links {
			page.Links = append(page.Links, sitewalk.GraphLink{URL: slug})
		}
		pages = append(pages, page)
		if err := index.Add(article.slug, sitewalk.Sign(article.text)); err != nil {
			log.Fatal(err)
		}
	}

	if err := sitewalk.ValidateGraph("home", slices.Values(pages)); err != nil {
		log.Fatal(err)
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
	fmt.Println("near-duplicates:", index.Groups())

	near, err := index.Near(sitewalk.Sign("A refund takes five working days at most."))
	if err != nil {
		log.Fatal(err)
	}
	for _, page := range near {
		fmt.Printf("the draft is %.0f%% like %s\n", 100*page.Similarity, page.URL)
	}
}
