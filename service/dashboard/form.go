package dashboard

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// input is a field of a form: what is in it, and what is wrong with that.
type input struct{ Name, Value, Error string }

func (v *visit) input(name string) input { return input{Name: name, Value: v.field(name)} }

// textarea is [visit.input] without the trimming, which would change the numbers of the lines.
func (v *visit) textarea(name string) input {
	return input{Name: name, Value: textutil.Storable(v.r.PostForm.Get(name))}
}

// tickInput returns the input of a checkbox.
func tickInput(name string, on bool) input {
	if on {
		return input{Name: name, Value: "on"}
	}
	return input{Name: name}
}

// checkbox is an input that is on or off. One that switches a check on has that check.
type checkbox struct {
	input
	Label, Hint string
	check       storage.Check
}

// wholeNumber reads "1000" or "1,000", and nothing as 0.
func wholeNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(cmp.Or(strings.ReplaceAll(text, ",", ""), "0"), 10, 30)
	return int(n), err == nil && (!strings.Contains(text, ",") || textutil.Number(int(n)) == text)
}
