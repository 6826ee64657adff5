package storage

// Image is an img element.
type Image struct {
	// URL is empty if the image has no http(s) address.
	URL string `json:"url,omitempty"`
	// LazyURL is the address that takes the place of URL, such as a data-src that a script loads.
	LazyURL string `json:"lazy_url,omitempty"`
	// Alt is nil if the attribute is absent. NeedsNoAlt is then true if the image is marked as decoration, or has a name
	// from aria-label, aria-labelledby or title.
	Alt        *string `json:"alt,omitempty"`
	NeedsNoAlt bool    `json:"needs_no_alt,omitempty"`
	// Sized is true if its loading moves nothing: it has both width and height, an inline style or a utility class sizes
	// or positions it or its frame, or it is a data: URL.
	Sized bool `json:"sized,omitempty"`
	// Hidden is true if it is hidden as a [Link] can be, is one pixel wide or high, or has no address at all.
	// Its own aria-hidden does not count, since it still takes room.
	Hidden bool `json:"hidden,omitempty"`
	// Unloaded is true if a browser that runs scripts does not request URL: it is in a noscript, or a srcset replaces it.
	Unloaded bool `json:"unloaded,omitempty"`
	// Replaced is true if a desktop browser shows a [Resource] in its place, from its srcset or its picture.
	Replaced bool `json:"replaced,omitempty"`
	// Pixel is true if it is too small to show anything, as those that count visits are.
	Pixel  bool   `json:"pixel,omitempty"`
	Region Region `json:"region,omitempty"`
}

// Resource is something other than an [Image]'s URL that a browser would load.
type Resource struct {
	Kind ResourceKind `json:"kind"`
	URL  string       `json:"url"`
	// Icon is true for an image that stands for the site in a tab or on a home screen.
	Icon bool `json:"icon,omitempty"`
	// Alt is that of the img element, if it is from a srcset or a picture.
	Alt    string `json:"alt,omitempty"`
	Region Region `json:"region,omitempty"`
	// Spare is true if a desktop browser shows the page without it: it is an icon, a print stylesheet, a script for old
	// browsers, in a noscript, or a candidate of a srcset or a picture that is not chosen.
	Spare bool `json:"spare,omitempty"`
	// Hidden is true for a frame that no visitor sees. Most of those count visits.
	Hidden bool `json:"hidden,omitempty"`
}

// ResourceKind is what a browser would load a [Resource] as. Later releases may add kinds.
type ResourceKind string

// The kinds of resource.
const (
	ResourceScript     ResourceKind = "script"
	ResourceStylesheet ResourceKind = "stylesheet"
	ResourceImage      ResourceKind = "image"
	ResourceMedia      ResourceKind = "media"
	ResourceFrame      ResourceKind = "frame"
	ResourceObject     ResourceKind = "object"
	ResourceFont       ResourceKind = "font"
	ResourceManifest   ResourceKind = "manifest"
)
