package textindex

// evidence is what the clues of a search, each by itself, say of every passage and page.
type evidence struct {
	*Search
	passages, pages []standing
	// names has the runs that name a passage or a page with some of the clues.
	names map[int]name
	// worths has each clue's share in the search, and required counts the clues that are.
	worths   []float64
	required int
}

// standing is the evidence for one passage or page.
type standing struct {
	score float64
	// required counts the required clues that it has, and requiredAside those of them that are only outside its main content.
	required, requiredAside uint8
	// isFound is true if it has any clue but a supporting one, and isAbout if that is not only outside its main content.
	isFound, isAbout bool
}

func (s *standing) note(role role, where fields) {
	s.isFound = true
	s.isAbout = s.isAbout || where != 1<<fieldAside
	if role == required && where&inText != 0 {
		s.required++
		if where&inMain == 0 {
			s.requiredAside++
		}
	}
}

// name is how much of a search a title, a heading or a link has, and how many of its words that is.
type name struct{ worth, words float64 }

func (s *Search) gather() *evidence {
	x := s.index
	e := &evidence{Search: s, passages: make([]standing, len(x.passages)), pages: make([]standing, len(x.pages)), names: map[int]name{}}
	own, synonyms := x.newTally(), x.newTally()
	var passageTotal, pageTotal float64
	for _, c := range s.clues {
		own.recount(c.found, len(c.pattern))
		synonyms.recount(c.synonyms, 1)
		if c.role == required {
			e.required++
		}
		var passageWorth, pageWorth float64
		if len(c.found)+len(c.synonyms) > 0 {
			passageWorth = c.weigh(e.passages, own.passages, synonyms.passages, own.inPassage, synonyms.inPassage)
			pageWorth = c.weigh(e.pages, own.pages, synonyms.pages, own.inPage, synonyms.inPage)
		}
		for run, words := range own.names {
			e.names[run] = name{e.names[run].worth + passageWorth, e.names[run].words + words}
		}
		e.worths = append(e.worths, passageWorth)
		passageTotal += passageWorth
		pageTotal += pageWorth
	}
	e.scale(passageTotal, pageTotal)
	return e
}

// weigh adds a clue to the standings of passages or of pages, and returns the most that it can add to one.
func (c *clue) weigh(standings []standing, own, synonyms []count, ownScore, synonymScore func(int) float64) float64 {
	worth := c.weight * rarity(own)
	synonymWorth := synonymWeight * min(worth, rarity(synonyms))
	for i := range standings {
		s := &standings[i]
		s.score += max(worth*ownScore(i), synonymWorth*synonymScore(i))
		if own[i].where != 0 && c.role != supporting {
			s.note(c.role, own[i].where)
		}
	}
	if len(c.found) == 0 {
		return synonymWorth
	}
	return worth
}

// scale makes scores and worths shares of what all clues could add.
func (e *evidence) scale(passageTotal, pageTotal float64) {
	if passageTotal == 0 {
		return
	}
	for i := range e.passages {
		e.passages[i].score /= passageTotal
	}
	for i := range e.pages {
		e.pages[i].score /= pageTotal
	}
	for i := range e.worths {
		e.worths[i] /= passageTotal
	}
	for run, n := range e.names {
		e.names[run] = name{n.worth / passageTotal, n.words}
	}
}

// addNames adds to what has a title, a heading or an inbound link that is little else than the search. BM25 soon stops
// counting repeats, however they are weighted, and so ranks the page about a thing no higher than those that mention it often.
func (e *evidence) addNames() {
	x := e.index
	passages, pages := map[int32]float64{}, map[int32]float64{}
	for run, n := range e.names {
		fit := n.worth * min(n.words/float64(x.lengthOf(run)), 1)
		switch r := x.runs[run]; r.field {
		case fieldTitle:
			pages[r.owner] = max(pages[r.owner], fit)
			if page := x.pages[r.owner]; page.first < page.end {
				passages[page.first] = max(passages[page.first], fit)
			}
		case fieldPageLink:
			pages[r.owner] = max(pages[r.owner], linkAsName*fit)
		case fieldPassageLink:
			passages[r.owner] = max(passages[r.owner], linkAsName*fit)
		default:
			passage := x.passages[r.owner]
			passages[r.owner] = max(passages[r.owner], fit)
			pages[passage.page] = max(pages[passage.page], headingAsName*passage.weight*fit)
		}
	}
	for passage, fit := range passages {
		e.passages[passage].score += namedPassage * fit
	}
	for page, fit := range pages {
		e.pages[page].score += namedPage * fit
	}
}
