package storage

import "time"

// MainContent is what a page says, without its navigation, banners and footer.
type MainContent struct {
	URL string `json:"url"`
	// Title is the page's title element, or else its first heading.
	Title string `json:"title"`
	// Author, Published and Modified are empty unless the page states them.
	Author    string    `json:"author,omitempty"`
	Published time.Time `json:"published,omitzero"`
	Modified  time.Time `json:"modified,omitzero"`
	// Markdown is CommonMark with GitHub's tables, and its links are absolute.
	Markdown string `json:"markdown"`
	// Text is the same without markup.
	Text string `json:"text"`
	// Passages hold all of it, in order.
	Passages []Passage `json:"passages"`
	// Cut is true if the page goes on past the text that its crawl kept.
	Cut bool `json:"cut,omitempty"`
}

// MaxPassageLength is the most characters in the Text of a [Passage].
const MaxPassageLength = 4000

// Passage is a part of a page's main content: a heading and what follows it up to the next, or a piece of that if it is long.
type Passage struct {
	// ID tells it from the page's other passages, and stays the same when those are edited.
	ID string `json:"id"`
	// Headings are those that it stands under, the outermost first.
	Headings []string `json:"headings"`
	// Anchor is the fragment, without "#", that leads to it or to the nearest place before it. It is empty for the top of the page.
	Anchor   string `json:"anchor"`
	Markdown string `json:"markdown"`
	Text     string `json:"text"`
	// Hash changes when its headings or its Markdown do.
	Hash Hash `json:"hash"`
}
