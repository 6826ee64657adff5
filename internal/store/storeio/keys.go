package storeio

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Everyone is the site key of the documents that hold for every site.
const Everyone = reserved + "everyone"

const reserved = "sitewalk/"

// CheckSite returns why a caller may not use a site key, or nil.
func CheckSite(site string) error {
	if site == "" || site != textutil.Storable(site) || len(site) > storage.MaxSiteBytes {
		return fmt.Errorf("site key %q: it must be text of 1 to %d bytes", site, storage.MaxSiteBytes)
	}
	if strings.HasPrefix(site, reserved) {
		return fmt.Errorf("site key %q: those that start with %q belong to the library", site, reserved)
	}
	return nil
}

// CrawlKey returns the key of the document of some kind that belongs to a crawl.
func CrawlKey(kind string, crawl int64) string { return fmt.Sprintf("sitewalk/%s/%012d", kind, crawl) }

// HashedKey returns the key for a name that is too long, or too revealing, to be in it.
func HashedKey(prefix, name string) string {
	sum := sha256.Sum256([]byte(name))
	return prefix + hex.EncodeToString(sum[:16])
}
