package schema

import (
	"slices"
	"strings"
)

// supertypes has all the supertypes, but Thing, of the types that pages commonly have.
var supertypes = func() map[string][]string {
	all := map[string][]string{}
	for above, types := range map[string]string{
		"":                   "Thing Action CreativeWork Event Intangible Organization Person Place Product",
		"Organization Place": "LocalBusiness",
		"Place":              "AdministrativeArea",
		"CreativeWork": "Article Blog Book Comment HowTo MediaObject Menu Movie Review SoftwareApplication " +
			"WebPage WebPageElement WebSite",
		"Intangible": "Audience Brand EntryPoint ItemList JobPosting Language ListItem MerchantReturnPolicy Offer " +
			"PropertyValueSpecification Rating Service SpeakableSpecification StructuredValue VirtualLocation",
		"Intangible StructuredValue": "ContactPoint GeoCoordinates InteractionCounter MonetaryAmount " +
			"NutritionInformation OfferShippingDetails OpeningHoursSpecification PriceSpecification PropertyValue " +
			"QuantitativeValue",
		"Intangible StructuredValue ContactPoint":       "PostalAddress",
		"Intangible StructuredValue PriceSpecification": "UnitPriceSpecification",
		"Intangible ItemList":                           "BreadcrumbList",
		"Intangible ItemList ListItem CreativeWork":     "HowToSection HowToStep",
		"Intangible Offer":                              "AggregateOffer",
		"Intangible Rating":                             "AggregateRating",
		"CreativeWork Comment":                          "Answer Question",
		"CreativeWork HowTo":                            "Recipe",
		"CreativeWork LearningResource":                 "Course",
		"CreativeWork MediaObject":                      "AudioObject ImageObject VideoObject",
		"CreativeWork WebPageElement":                   "SiteNavigationElement WPFooter WPHeader WPSideBar",
		"Place AdministrativeArea":                      "City Country State",
		"Action":                                        "SearchAction",
		"Action ConsumeAction":                          "ReadAction",
		"Action InteractAction CommunicateAction":       "CommentAction",
	} {
		for name := range strings.FieldsSeq(types) {
			all[name] = strings.Fields(above)
		}
	}
	return all
}()

// partialSupertypes has, for each family, the types that only some of its members are a kind of.
var partialSupertypes = map[string][]string{
	"LocalBusiness": {
		"AutomotiveBusiness", "CivicStructure", "EmergencyService", "EntertainmentBusiness", "FinancialService",
		"FoodEstablishment", "GovernmentOffice", "HealthAndBeautyBusiness", "HomeAndConstructionBusiness",
		"LegalService", "LodgingBusiness", "MedicalBusiness", "MedicalClinic", "MedicalOrganization", "Physician",
		"Resort", "SportsActivityLocation", "Store",
	},
	"Article": {
		"BlogPosting", "CriticReview", "NewsArticle", "Review", "ScholarlyArticle", "SocialMediaPosting", "TechArticle",
	},
	"WebPage":      {"CollectionPage", "MediaGallery"},
	"Organization": {"CivicStructure", "OnlineBusiness", "Place"},
	"Product":      {"Vehicle"},
}

// OfType returns the items, nested ones too, that have a type, in any case, or one of its subtypes.
func (g *Graph) OfType(name string) []*Node {
	return g.withType(func(t string) bool {
		family := familyOf(t)
		return hasName([]string{t, family, "Thing"}, name) || hasName(supertypes[family], name)
	})
}

// PossiblyOfType returns the items that have a type whose supertypes are not all known, and may include this one.
func (g *Graph) PossiblyOfType(name string) []*Node {
	return g.withType(func(t string) bool {
		family := familyOf(t)
		_, isKnown := supertypes[family]
		return !isKnown || t != family && hasName(partialSupertypes[family], name)
	})
}

func (g *Graph) withType(matches func(string) bool) (items []*Node) {
	for _, n := range g.all {
		if slices.ContainsFunc(n.types, matches) {
			items = append(items, n)
		}
	}
	return items
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
