package textindex

import "math"

// tally is how often each passage and page has one clue, weighted by field and by length as in BM25F.
type tally struct {
	index           *Index
	passages, pages []count
	// names has how many words of each title, heading or link it accounts for, by run.
	names map[int]float64
}

type count struct {
	frequency float64
	where     fields
}

// fields is a set.
type fields uint8

const (
	// inMain has the fields of a page's main content, and inText all that a visitor sees on the page itself.
	inMain fields = 1<<fieldBody | 1<<fieldHeading | 1<<fieldContext | 1<<fieldTitle
	inText        = inMain | 1<<fieldAside
)

func (c *count) add(of field, frequency float64) {
	c.frequency += frequency
	c.where |= 1 << of
}

func (x *Index) newTally() *tally {
	return &tally{x, make([]count, len(x.passages)), make([]count, len(x.pages)), map[int]float64{}}
}

// recount starts again, with the occurrences of a clue of so many words.
func (t *tally) recount(found []occurrence, words int) {
	clear(t.passages)
	clear(t.pages)
	clear(t.names)
	run := -1
	for _, o := range found {
		last := run
		run = t.index.runAt(o.position, max(run, 0))
		if r := t.index.runs[run]; r.field != fieldAside {
			t.count(run, o, words)
		} else if run != last {
			for page := range numbersOf(t.index.asidePages[r.owner]) {
				t.pages[page].add(fieldAside, 0)
			}
		}
	}
}

func (t *tally) count(run int, o occurrence, words int) {
	x := t.index
	r := x.runs[run]
	if r.field != fieldBody && r.field != fieldContext {
		t.names[run] = max(t.names[run], o.weight*float64(words))
	}
	switch r.field {
	case fieldTitle:
		t.pages[r.owner].add(r.field, o.weight*titleInPage)
	case fieldPageLink:
		t.pages[r.owner].add(r.field, o.weight*linkInPage)
	case fieldHeading:
		t.addToPassage(r, o.weight*headingInPassage, o.weight*headingInPage)
	case fieldPassageLink:
		t.addToPassage(r, o.weight*linkInPassage, o.weight*headingInPage)
	case fieldContext:
		t.addToPassage(r, o.weight*contextInPassage, 0)
	default:
		page := &x.pages[x.passages[r.owner].page]
		inPage := 1 / lengthiness(page.length, x.pageLength, pageLengthWeight)
		if o.position-page.start < opening {
			inPage += openingInPage
		}
		t.addToPassage(r, o.weight/lengthiness(x.lengthOf(run), x.passageLength, passageLengthWeight), o.weight*inPage)
	}
}

func (t *tally) addToPassage(r run, inPassage, inPage float64) {
	passage := &t.index.passages[r.owner]
	t.passages[r.owner].add(r.field, inPassage)
	t.pages[passage.page].add(r.field, inPage*passage.weight)
}

// lengthiness is what a count in a text is divided by. It is 1 for the mean length.
func lengthiness(length int, mean, weight float64) float64 {
	return 1 - weight + weight*float64(length)/mean
}

// rarity is BM25's inverse document frequency, flattened.
func rarity(counts []count) float64 {
	having := 0.0
	for _, c := range counts {
		if c.frequency > 0 {
			having++
		}
	}
	return math.Pow(math.Log(1+(float64(len(counts))-having+0.5)/(having+0.5)), rarityPower)
}

// saturated rises from 0 towards 1, and is a half at half.
func saturated(frequency, half float64) float64 { return frequency / (frequency + half) }

// inPassage returns how surely a passage is about the clue, from 0 to 1. It need not repeat what its page is about.
func (t *tally) inPassage(passage int) float64 {
	page := t.pages[t.index.passages[passage].page]
	frequency := t.passages[passage].frequency + subjectInPassage*saturated(page.frequency, subjectSaturation)
	if page.where&(1<<fieldTitle) != 0 {
		frequency += titleInPassage
	}
	return saturated(frequency, passageSaturation)
}

// inPage is [tally.inPassage] for a page.
func (t *tally) inPage(page int) float64 {
	if t.pages[page].where == 1<<fieldAside {
		return asideScore
	}
	return saturated(t.pages[page].frequency, pageSaturation)
}
