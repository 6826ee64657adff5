package model

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

// Mention is one of the crawl's URLs that a page names, in four bytes.
type Mention uint32

const (
	mentionsInternal Mention = 1 << iota
	mentionsNofollow
	mentionsReference
	mentionFlags = iota
)

// ID returns that of the URL's row.
func (m Mention) ID() int { return int(m >> mentionFlags) }

// IsInternalLink reports whether it is a [codec.Target] that is internal.
func (m Mention) IsInternalLink() bool { return m&mentionsInternal != 0 }

// Nofollow reports whether it is a [codec.Target] to which every link is nofollow.
func (m Mention) Nofollow() bool { return m&mentionsNofollow != 0 }

// IsReference reports whether it is one of [codec.Outline.References].
func (m Mention) IsReference() bool { return m&mentionsReference != 0 }

// Mentions returns, by PageID, the part of each page's outline that has rows, in the outline's order. They are read once
// until [Site.DropMentions]. Both are for the analysis, before the site is shared.
func (s *Site) Mentions(ctx context.Context) ([][]Mention, error) {
	if s.mentions != nil {
		return s.mentions, nil
	}
	decode := func(row *Row, blobs storeio.Blobs) ([]Mention, error) {
		return storeio.Peek(blobs, row.Blobs.Links, s.readMentions)
	}
	all := make([][]Mention, 0, len(s.Pages))
	for mentions, err := range Scan(ctx, s, s.Pages, Links, decode) {
		if err != nil {
			return nil, err
		}
		all = append(all, mentions)
	}
	s.mentions = all
	return all, nil
}

// DropMentions leaves them to the last caller of [Site.Mentions].
func (s *Site) DropMentions() { s.mentions = nil }

func (s *Site) readMentions(content []byte) ([]Mention, error) {
	const usualTargets = 512
	mentions := make([]Mention, 0, usualTargets)
	references, err := codec.VisitOutline(content, func(url []byte, internal, nofollow bool) {
		row := s.RowOfBytes(url)
		if row == nil {
			return
		}
		mention := Mention(row.ID) << mentionFlags
		if internal {
			mention |= mentionsInternal
		}
		if nofollow {
			mention |= mentionsNofollow
		}
		mentions = append(mentions, mention)
	})
	for _, url := range references {
		if row := s.Row(url); row != nil {
			mentions = append(mentions, Mention(row.ID)<<mentionFlags|mentionsReference)
		}
	}
	return append([]Mention(nil), mentions...), err
}
