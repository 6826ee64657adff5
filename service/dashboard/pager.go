package dashboard

import "strconv"

// pager links to other parts of a list. An empty address is no link.
type pager struct {
	BackLabel, Back string
	NextLabel, Next string
}

// stretch is the part of a list that one page shows.
type stretch[T any] struct {
	Items []T
	Total int
	Pager pager
}

// listPlace is where one of a page's lists starts.
type listPlace struct {
	// name is that of its parameter in the query. fragment leads to its section, if the page has several lists.
	name, fragment string
	offset, size   int
}

// placeIn is for a list whose section has its name as its ID.
func (v *visit) placeIn(name string, size int) listPlace {
	return listPlace{name: name, fragment: "#" + name, offset: v.count(name), size: size}
}

// place is for a page's only list.
func (v *visit) place(size int) listPlace {
	return listPlace{name: "offset", offset: v.count("offset"), size: size}
}

// within moves a place that is past the end of a list, which may have shrunk, to its last part.
func (p listPlace) within(total int) listPlace {
	if p.offset >= total {
		p.offset = max(total-1, 0) / p.size * p.size
	}
	return p
}

// stretchOf returns the part of a list at a place, on the page with an address.
func stretchOf[T any](items []T, place listPlace, address string) stretch[T] {
	place = place.within(len(items))
	end := min(place.offset+place.size, len(items))
	return stretch[T]{items[place.offset:end], len(items), place.pager(len(items), address)}
}

// pager leads from a place to the other parts of a list of at least total items, on the page with an address.
func (p listPlace) pager(total int, address string) pager {
	at := func(offset int) string { return withQuery(address, p.name, strconv.Itoa(offset)) + p.fragment }
	links := pager{BackLabel: "Previous", NextLabel: "Next"}
	if p.offset > 0 {
		links.Back = at(max(p.offset-p.size, 0))
	}
	if p.offset+p.size < total {
		links.Next = at(p.offset + p.size)
	}
	return links
}
