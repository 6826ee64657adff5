// Package packed is the stored form of an audit's findings: lists of hits, in which each URL, note and class is written once.
//
// A number is a varint, and a string is its length and then its bytes. The lists are one stream, cut between hits into
// parts that are compressed alone.
//
//	list:  count, hits
//	hit:   step to its URL, [URL], four times the step to its note plus its flags, [note]
//	URL:   Hit.Row, string
//	note:  step to its class, [class], changes, strings
//	class: 1 if it is on a page, strings
//
// A step is the difference from the index before it, and what is in brackets follows where it leads to a new index. Changes has
// a bit for each of [textsOf] that differs from the note written before, and only those follow.
package packed

import (
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
)

// partBytes is the size, before compression, past which a part ends.
const partBytes = 1 << 20

const (
	flagNew = 1 << iota
	flagMaybeNew
	flagBits = iota
)

// ErrDamaged means that stored findings cannot be read.
var ErrDamaged = errors.New("the stored findings are damaged")

func textsOf(n *engine.Note) [4]*string {
	return [...]*string{&n.Subject, &n.Target, &n.Message, &n.Evidence}
}

func namesOf(c *engine.Class) [7]*string {
	return [...]*string{
		&c.Rule, (*string)(&c.Severity), &c.Template, (*string)(&c.Region), (*string)(&c.Check), &c.Part, (*string)(&c.NotIndexable),
	}
}

// Sum tells the parts of one audit from those of another.
func Sum(parts [][]byte) uint64 {
	digest := xxhash.New()
	for _, part := range parts {
		_, _ = digest.Write(part) // It never fails.
	}
	return digest.Sum64()
}
