package sitewalk

import (
	"strings"
)

// UserAgent is sent as "Name/Version (Purpose; +URL)", less the parts not set.
type UserAgent struct {
	// Name is also the token that robots.txt addresses, so it may have only letters,
	// "-" and "_". Default: "SitewalkBot".
	Name string `json:"name,omitempty"`
	// Version is your program's. Default: none.
	Version string `json:"version,omitempty"`
	// Purpose is a word on why it crawls. Default: none, or "site-read" in that profile.
	Purpose string `json:"purpose,omitempty"`
	// URL is a page where site owners can learn who is crawling them. Default: none.
	URL string `json:"url,omitempty"`
}

// String returns the header's value.
func (u UserAgent) String() string {
	agent, comment := u.Name, u.Purpose
	if u.Version != "" {
		agent += "/" + u.Version
	}
	if u.URL != "" {
		comment = strings.TrimPrefix(comment+"; +"+u.URL, "; ")
	}
	if comment != "" {
		agent += " (" + comment + ")"
	}
	return agent
}

// Probing returns the header's value in a request that tries another crawler's name:
// "Other (compatibility probe by Name; +URL)".
func (u UserAgent) Probing(other string) string {
	return UserAgent{Name: other, Purpose: "compatibility probe by " + u.Name, URL: u.URL}.String()
}
