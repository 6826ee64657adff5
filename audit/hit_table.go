package audit

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/packed"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
)

// hitTable is lists of hits as JSON, with each URL and note written once. Fixes have one, as do the audits of earlier releases.
type hitTable struct {
	URLs  []string       `json:"urls,omitempty"`
	Notes []*engine.Note `json:"notes,omitempty"`
	// Lists has two numbers for each hit: its URL's index, and twice its note's, plus one if it is new.
	Lists [][]int32 `json:"lists,omitempty"`
	// MaybeNew has the places, counted through all the lists, of the hits that may be new.
	MaybeNew []int32 `json:"maybe_new,omitempty"`
	// Settings has those of an audit's causes, by the index of their lists.
	Settings map[int]*regroup.Setting `json:"settings,omitempty"`
}

func tabulate(causes []Cause) (table hitTable) {
	urls, notes := map[string]int32{}, map[*engine.Note]int32{}
	var place int32
	for _, cause := range causes {
		list := make([]int32, 0, 2*len(cause.hits))
		for _, h := range cause.hits {
			note := 2 * intern(notes, &table.Notes, h.Note)
			if h.New {
				note++
			} else if h.MaybeNew {
				table.MaybeNew = append(table.MaybeNew, place)
			}
			place++
			list = append(list, intern(urls, &table.URLs, h.URL), note)
		}
		table.Lists = append(table.Lists, list)
	}
	return table
}

// intern returns an item's index in a list, adding it if need be.
func intern[T comparable](indexes map[T]int32, list *[]T, item T) int32 {
	index, known := indexes[item]
	if !known {
		index = int32(len(*list))
		indexes[item], *list = index, append(*list, item)
	}
	return index
}

// fill gives the causes that a table was made of their hits again.
func (t hitTable) fill(causes []Cause) error {
	if len(causes) != len(t.Lists) {
		return packed.ErrDamaged
	}
	var place int32
	for i, list := range t.Lists {
		causes[i].setting = t.Settings[i]
		causes[i].hits = make([]hit, len(list)/2)
		for j := range causes[i].hits {
			url, note := uint(list[2*j]), uint(list[2*j+1])
			if url >= uint(len(t.URLs)) || note/2 >= uint(len(t.Notes)) || t.Notes[note/2] == nil || t.Notes[note/2].Class == nil {
				return packed.ErrDamaged
			}
			_, maybeNew := slices.BinarySearch(t.MaybeNew, place)
			causes[i].hits[j] = hit{URL: t.URLs[url], Note: t.Notes[note/2], New: note%2 == 1, MaybeNew: maybeNew}
			place++
		}
	}
	return nil
}
