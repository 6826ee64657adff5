package business

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sitewalk-go/sitewalk/storage"
)

// find is a detail and where the text has it. Only its offsets are set if it was looked at and turned down.
type find struct {
	Contact
	start, end int
	// regions are the countries that an address can be in, or that the address beside a phone number can.
	regions []string
}

// maxFinds bounds what is kept of one sort while a page is read, repeats and doubtful numbers included.
const maxFinds = 200

// textFinds is what visible text may state.
type textFinds struct {
	addresses, hours []find
	phones           []candidate
}

// readText looks only around numbers, and never further than a fixed number of words. That makes it cheap
// on most pages, and linear on all.
func readText(p prose) (found textFinds) {
	var (
		phone                candidate
		addressEnd, hoursEnd int
		bare                 find // It waits, since a postcode may yet follow.
	)
	for at := p.nextDigit(0); at < len(p); at = p.nextDigit(at) {
		number := token{start: at}
		for isDigit(p.byteAt(at)) {
			at++
		}
		number.text = string(p[number.start:at])
		if number.start >= addressEnd && len(found.addresses) < maxFinds {
			address := p.addressAt(number, addressEnd)
			if address.Value == "" {
				address = p.japaneseAddressAt(number, addressEnd)
			}
			if address.Value != "" {
				if bare.end <= address.start {
					found.addresses = appendStated(found.addresses, bare)
				}
				found.addresses, addressEnd, bare = append(found.addresses, address), address.end, find{}
			} else if number.start >= bare.end {
				if next := p.bareAddressAt(number, max(addressEnd, bare.end)); next.Value != "" {
					found.addresses, bare = appendStated(found.addresses, bare), next
				}
			}
		}
		if number.start < max(addressEnd, hoursEnd, bare.end) {
			continue
		}
		if number.start >= phone.end || phone.Value == "" {
			if hours := p.hoursAt(number, hoursEnd); hours.end > 0 {
				found.hours, hoursEnd = appendStated(found.hours, hours), hours.end
				continue
			}
		}
		if number.start >= phone.end {
			if phone = p.phoneAt(number, phone); phone.isWorthKeeping(addressEnd) && len(found.phones) < maxFinds {
				found.phones = append(found.phones, phone)
			}
		}
	}
	if found.addresses = appendStated(found.addresses, bare); found.addresses == nil {
		found.addresses = appendStated(nil, p.addressWithoutNumber())
	}
	if found.hours == nil {
		found.hours = appendStated(nil, p.hoursByAppointment())
	}
	return found.withoutCustomers(p)
}

// withoutCustomers drops the addresses that an order goes to, and the phone number that ends each.
func (t textFinds) withoutCustomers(p prose) textFinds {
	const reach = len("\nPhone number: ")
	t.addresses = slices.DeleteFunc(t.addresses, func(address find) bool {
		if !p.isCustomers(address.start) {
			return false
		}
		t.phones = slices.DeleteFunc(t.phones, func(c candidate) bool { return c.start >= address.end && c.start-address.end <= reach })
		return true
	})
	return t
}

// addressBeside returns the countries of the address that a phone number goes with, if one is near. That is
// the one before it, or else the one after.
func (t textFinds) addressBeside(phone find) (regions []string, ok bool) {
	for _, address := range t.addresses {
		if address.end <= phone.start && phone.start-address.end <= blockReach || !ok && address.start >= phone.end && address.start-phone.end <= blockReach {
			regions, ok = address.regions, true
		}
	}
	return regions, ok
}

func appendStated(finds []find, f find) []find {
	if f.Value == "" || len(finds) >= maxFinds {
		return finds
	}
	return append(finds, f)
}

// nextDigit returns the offset of the next digit, or the text's length. Most of the time for a page goes
// here, so it tests eight bytes at once.
func (p prose) nextDigit(at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(p); at += 8 {
		b := p[at : at+8]
		x := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// Digits become 0 to 9, and a byte below 10 borrows from its top bit.
		if x ^= ones * '0'; (x-ones*10)&^x&tops != 0 {
			break
		}
	}
	for at < len(p) && !isDigit(p[at]) {
		at++
	}
	return at
}

// hoursByAppointment reads the one schedule that has no number: "Open by appointment".
func (p prose) hoursByAppointment() find {
	// Each starts with a letter that is rare, which is what makes a search fast.
	for _, part := range []string{"y appointment", "Vereinbarung", "z-vous", "fspraak"} {
		at := strings.Index(string(p), part)
		if at < 0 {
			continue
		}
		if t, r := scheduleWords.before(p, p.after(at+len(part)-1).end()); r == appointment {
			return p.scheduleAround(t.start, 0)
		}
	}
	return find{}
}

// narrowed returns text with full-width digits and punctuation in their usual forms, and a span's place in that.
func narrowed(text string, span storage.Span) (prose, storage.Span) {
	if !strings.Contains(text, "\xef\xbc") && !strings.Contains(text, "～") {
		return prose(text), span
	}
	lengthTo := func(at int) int { return len(width.Fold.String(text[:min(at, len(text))])) }
	return prose(width.Fold.String(text)), storage.Span{Start: lengthTo(span.Start), End: lengthTo(span.End)}
}

// oneLine returns a copy, so that a value does not keep the page's text in memory.
func oneLine(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	return strings.Clone(line + closing(line))
}

// closing returns the bracket that a text has left open, if any.
func closing(text string) string {
	if strings.Count(text, "(") == strings.Count(text, ")")+1 {
		return ")"
	}
	return ""
}
