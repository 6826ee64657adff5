package dashboard

import (
	"slices"

	"github.com/sitewalk-go/sitewalk"
)

type profile struct {
	Value       sitewalk.Profile
	Name, About string
	MaxPages    int
}

func profiles() []profile {
	return []profile{
		{sitewalk.ProfileAudit, "Audit", "A health check of the whole domain.", sitewalk.AuditOptions().MaxPages},
		{sitewalk.ProfileInventory, "Inventory", "A searchable copy of one host, read gently.", sitewalk.InventoryOptions().MaxPages},
		{
			sitewalk.ProfileSiteRead, "Site read", "Keeps almost nothing. You must first prove that the domain is yours.",
			sitewalk.SiteReadOptions().MaxPages,
		},
	}
}

func findProfile(value sitewalk.Profile) int {
	return slices.IndexFunc(profiles(), func(p profile) bool { return p.Value == value })
}

// profileOf returns the default for a value that there is not.
func profileOf(value sitewalk.Profile) profile { return profiles()[max(0, findProfile(value))] }
