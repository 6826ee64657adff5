package dashboard

import (
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory"
)

type inboundLink struct {
	inventory.PageLink
	OnUtility bool
}

func (p *pageScreen) loadInbound(v *visit) error {
	inbound, err := v.service.Inventory().InboundLinks(v.ctx, p.crawl, p.URL, inventory.LinkOptions{})
	if err != nil {
		return err
	}
	site, err := model.Of(v.ctx, p.crawl)
	if err != nil {
		return err
	}
	var own, utility []inboundLink
	for _, link := range inbound.Links {
		if site.Row(link.Source).Utility() {
			utility = append(utility, inboundLink{link, true})
		} else {
			own = append(own, inboundLink{link, false})
		}
	}
	p.UtilityLinks = len(utility)
	p.Inbound = stretchOf(append(own, utility...), v.placeIn("links", pageScreenRows), p.here())
	p.MoreInbound = inbound.Unknown
	return nil
}
