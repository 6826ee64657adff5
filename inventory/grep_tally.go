package inventory

// GrepTally sorts the pages that [Inventory.Grep] yields into those that answer a question, and the rest.
// Set the first two fields, and give it each page.
type GrepTally struct {
	// Missing asks for the pages that lack the pattern. Default: those that have it.
	Missing bool
	// WithUtility takes utility pages, such as login forms, like any other. Default: they count only in Utility.
	WithUtility bool

	// Searched counts the pages whose HTML was read, and Listed those of them that were asked for.
	Searched, Listed int
	// Utility counts the pages that WithUtility would add to Listed.
	Utility int
	// Unread counts the pages whose HTML was not kept, and FirstUnread has the first ten.
	Unread      int
	FirstUnread []GrepPage
}

// Add counts a page, and reports whether it is one to list.
func (t *GrepTally) Add(page GrepPage) bool {
	const named = 10
	isAnswer := page.Verdict == GrepFound && !t.Missing || page.Verdict == GrepMissing && t.Missing
	switch {
	case page.Family != "" && !t.WithUtility:
		if isAnswer {
			t.Utility++
		}
		return false
	case page.Verdict == GrepUnread:
		if t.Unread++; t.Unread <= named {
			t.FirstUnread = append(t.FirstUnread, page)
		}
		return false
	case isAnswer:
		t.Listed++
	}
	t.Searched++
	return isAnswer
}
