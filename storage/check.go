package storage

import (
	"slices"
	"time"
)

// Check is a kind of reference that a crawl records, and requests only if it is asked to.
type Check string

// The checks.
const (
	// CheckAssets covers what pages load, on any host, and the site's files that links point at.
	CheckAssets Check = "assets"
	// CheckOutside covers links, redirects, canonicals and hreflangs that lead to other sites.
	CheckOutside Check = "outside"
)

// Verdict is what a check makes of a URL.
type Verdict string

// The verdicts.
const (
	VerdictAlive Verdict = "alive"
	// VerdictDead takes a 404 or 410, a name that does not exist, or a failure that has lasted for days.
	VerdictDead Verdict = "dead"
	// VerdictUnknown means that the check could not tell. The URL may well work in a browser.
	VerdictUnknown Verdict = "unknown"
)

// CheckResult is what a check learned about one URL.
type CheckResult struct {
	URL     string  `json:"url"`
	Verdict Verdict `json:"verdict"`
	// Reason is why it is not alive, and Detail says the same to a person.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Redirects are the hops from URL to FinalURL, which is empty if there are none.
	Redirects []Hop  `json:"redirects,omitempty"`
	FinalURL  string `json:"final_url,omitempty"`
	// Status is the last hop's answer, or 0 if there was none. The first part of a file counts as 200.
	Status int `json:"status,omitempty"`
	// ContentType is the declared media type, and SniffedType that which the first bytes show, if they show one.
	ContentType string `json:"content_type,omitempty"`
	SniffedType string `json:"sniffed_type,omitempty"`
	// Size is the declared length of the whole body as it is sent, or 0 if none was declared.
	Size int64 `json:"size,omitempty"`
	// CheckedAt is when it was requested. If it was cached, or its host was down or given up on, that was in an earlier check or never.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// FailingSince is the first of the checks in a row in which it or its whole host has failed, and FailedAt the latest.
	// A check that could not ask leaves both as they were.
	FailingSince time.Time `json:"failing_since,omitzero"`
	FailedAt     time.Time `json:"failed_at,omitzero"`
}

// CheckSummary is how far one of a crawl's checks has got. It counts distinct URLs.
type CheckSummary struct {
	Check   Check `json:"check"`
	Alive   int   `json:"alive"`
	Dead    int   `json:"dead"`
	Unknown int   `json:"unknown"`
	// Unasked URLs have no result yet.
	Unasked int `json:"unasked"`
	// Cached is how many of the live ones were taken from an earlier check.
	Cached int `json:"cached"`
	// Offline is how many of the unknown ones are so because the crawler's own network seemed to be down.
	Offline   int       `json:"offline,omitempty"`
	StartedAt time.Time `json:"started_at"`
	// FinishedAt is zero while it runs, and after an interruption.
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// Stopped is why it finished with URLs unasked: [ReasonMaxChecks], [ReasonMaxCheckTime] or [ReasonCancelled].
	Stopped Reason `json:"stopped,omitempty"`
}

// Checked returns the summary of one of the crawl's checks, or nil if that was never started.
func (c *Crawl) Checked(check Check) *CheckSummary {
	if i := slices.IndexFunc(c.Checks, func(summary CheckSummary) bool { return summary.Check == check }); i >= 0 {
		return &c.Checks[i]
	}
	return nil
}

// Why a check stopped early, or could not tell.
const (
	ReasonMaxChecks    Reason = "max_checks"
	ReasonMaxCheckTime Reason = "max_check_time"
	ReasonOffline      Reason = "offline"    // nothing shows that the crawler's own network was up
	ReasonLoginWall    Reason = "login_wall" // it redirects to a page for signing in or consenting
	ReasonSignedURL    Reason = "signed_url" // it was not found, but its signature may have expired
)

// Role is what a page uses a URL as. Later releases may add roles.
type Role string

// The roles of an asset.
const (
	RoleImage      Role = "image"
	RoleShareImage Role = "share_image" // og:image, or an X card's
	RoleIcon       Role = "icon"
	RoleStylesheet Role = "stylesheet"
	RoleScript     Role = "script"
	RoleMedia      Role = "media"
	RoleFont       Role = "font"
	RoleManifest   Role = "manifest"
	RoleObject     Role = "object" // an object or embed element, or a frame from the site itself
	RoleFile       Role = "file"   // a link's target that is no page
)

// The roles of another site's URL.
const (
	RoleLink      Role = "link"
	RoleRedirect  Role = "redirect"
	RoleCanonical Role = "canonical"
	RoleHreflang  Role = "hreflang"
	RoleFrame     Role = "frame"
)

// Check returns the check that covers a role.
func (r Role) Check() Check {
	switch r {
	case RoleLink, RoleRedirect, RoleCanonical, RoleHreflang, RoleFrame:
		return CheckOutside
	default:
		return CheckAssets
	}
}
