package textindex

// The weights were chosen on the sets named "tuning" in inventory/testdata.

// What a clue counts for, where an ordinary word that was typed counts 1.
const (
	identifierWeight = 1.6
	vagueWeight      = 0.5
	pieceWeight      = 0.3
	respelledWeight  = 0.7
)

// What a match counts for, where the very word in a page's own text counts 1.
const (
	otherFormWeight = 0.85
	synonymWeight   = 0.7
	borrowedWeight  = 0.3
)

// asideScore is that of a word that a page has only outside its main content.
const asideScore = 0.1

// The parameters of BM25.
const (
	// These are k1, the frequency that earns half of the score.
	passageSaturation = 0.5
	pageSaturation    = 2.4
	subjectSaturation = 8.0
	// These are b, how much a text's length counts against it.
	passageLengthWeight = 0.3
	pageLengthWeight    = 0.75
	// rarityPower is below 1, as the rarest word of a question is often just one that the site would not have chosen.
	rarityPower = 0.6
)

// What a word in each field adds to a frequency, where one in a text of the mean length adds 1.
const (
	headingInPassage = 1.0
	contextInPassage = 0.7
	linkInPassage    = 0.5
	titleInPassage   = 1.0
	// subjectInPassage is the most that a word adds to every passage of a page that has it often.
	subjectInPassage = 0.3

	titleInPage   = 8.0
	headingInPage = 1.0
	linkInPage    = 2.0
	openingInPage = 2.0
)

// The most that other evidence adds to BM25's score, which is below 1.
const (
	nearWeight      = 0.25
	pairWeight      = 0.2
	substanceWeight = 0.15
	// These are for a name that is exactly the search. A link's, or for a page a heading's, gets a share of that.
	namedPassage  = 0.5
	namedPage     = 0.7
	linkAsName    = 0.8
	headingAsName = 0.5
	// These are shares of the other's score.
	pageInPassage = 0.4
	passageInPage = 0.35
)

// These are in words.
const (
	// nearby is the distance within which words count as being together.
	nearby = 20
	// opening is how much of a page says what it is about.
	opening = 120
)
