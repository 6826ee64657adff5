package agent

import (
	"github.com/sitewalk-go/sitewalk/segment"
)

// Filter is the arguments that narrow a question to a part of the site.
type Filter struct {
	Template string `json:"template,omitempty" jsonschema:"From the inventory."`
	Segment  string `json:"segment,omitempty" jsonschema:"From the inventory."`
}

func (f Filter) names() segment.Filter { return segment.Filter(f) }
