package content

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/storage"
)

// identify returns an ID for each passage. It is made of as little as tells the passage from the others, so that few edits
// change it. Anchors play no part, as many are numbered in the order of the page.
func (o *outline) identify(passages []run) []string {
	keys := make([]string, len(passages))
	for i, parts := range passages {
		lead := parts.lead()
		if lead.topic != nil {
			keys[i] = lead.topic.title
		}
		if i > 0 && !parts[0].startsTopic {
			keys[i] += "\n" + o.opening(&parts[0])
		}
	}
	extendEqual(keys, func(i int) string { return strings.Join(passages[i].lead().topic.path(), "\n") })
	extendEqual(keys, func(i int) string { return o.opening(passages[i].lead()) })
	extendEqual(keys, func(i int) string { return o.textOf(passages[i]) })
	seen := make(map[string]int, len(keys))
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = fmt.Sprintf("%016x", xxhash.Sum64String(strconv.Itoa(seen[key])+"\n"+key))
		seen[key]++
	}
	return ids
}

// extendEqual adds to each key that another equals.
func extendEqual(keys []string, more func(index int) string) {
	counts := make(map[string]int, len(keys))
	for _, key := range keys {
		counts[key]++
	}
	for i, key := range keys {
		if counts[key] > 1 {
			keys[i] += "\x00" + more(i)
		}
	}
}

func hashOf(headings []string, markdown string) storage.Hash {
	sum := sha256.Sum256([]byte(strings.Join(headings, "\n") + "\x00" + markdown))
	return storage.Hash(base64.RawURLEncoding.EncodeToString(sum[:16]))
}
