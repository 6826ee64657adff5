package schema

import (
	"cmp"
	"slices"
	"strings"
)

// byMember inverts a table whose values are lists of types.
func byMember(table map[string]string) map[string]string {
	inverted := map[string]string{}
	for key, members := range table {
		for name := range strings.FieldsSeq(members) {
			inverted[name] = key
		}
	}
	return inverted
}

// familyOf returns the schema.org supertype by which a type is judged, or the type itself.
func familyOf(name string) string { return cmp.Or(families[name], name) }

// IsA reports whether a type is another, or one of the subtypes that are known of it.
func IsA(name, other string) bool {
	name = ShortName(name)
	return strings.EqualFold(name, other) || strings.EqualFold(familyOf(name), other)
}

// featureOf is [familyOf] as Google has it, which does not go by schema.org for every type.
func featureOf(name string) string {
	if name == "Car" || name == "VacationRental" {
		return name
	}
	return familyOf(name)
}

var families = byMember(map[string]string{
	"LocalBusiness": "AccountingService AdultEntertainment AmusementPark AnimalShelter ArchiveOrganization ArtGallery " +
		"Attorney AutoBodyShop AutoDealer AutoPartsStore AutoRental AutoRepair AutoWash AutomatedTeller AutomotiveBusiness " +
		"Bakery BankOrCreditUnion BarOrPub BeautySalon BedAndBreakfast BikeStore BookStore BowlingAlley Brewery " +
		"CafeOrCoffeeShop Campground Casino ChildCare ClothingStore ComedyClub CommunityHealth ComputerStore ConvenienceStore " +
		"CovidTestingFacility DaySpa Dentist DepartmentStore Dermatology DietNutrition Distillery DryCleaningOrLaundry " +
		"Electrician ElectronicsStore Emergency EmergencyService EmploymentAgency EntertainmentBusiness ExerciseGym " +
		"FastFoodRestaurant FinancialService FireStation Florist FoodEstablishment FurnitureStore GardenStore GasStation " +
		"GeneralContractor Geriatric GolfCourse GovernmentOffice GroceryStore Gynecologic HVACBusiness HairSalon HardwareStore " +
		"HealthAndBeautyBusiness HealthClub HobbyShop HomeAndConstructionBusiness HomeGoodsStore Hospital Hostel Hotel " +
		"HousePainter IceCreamShop IndividualPhysician InsuranceAgency InternetCafe JewelryStore LegalService Library " +
		"LiquorStore Locksmith LodgingBusiness MedicalBusiness MedicalClinic MensClothingStore Midwifery MobilePhoneStore Motel " +
		"MotorcycleDealer MotorcycleRepair MovieRentalStore MovieTheater MovingCompany MusicStore NailSalon NightClub Notary " +
		"Nursing Obstetric OfficeEquipmentStore Oncologic Optician Optometric Otolaryngologic OutletStore PawnShop Pediatric " +
		"PetStore Pharmacy Physician PhysiciansOffice Physiotherapy PlasticSurgery Plumber Podiatric PoliceStation PostOffice " +
		"PrimaryCare ProfessionalService Psychiatric PublicHealth PublicSwimmingPool RadioStation RealEstateAgent " +
		"RecyclingCenter Resort Restaurant RoofingContractor SelfStorage ShoeStore ShoppingCenter SkiResort SportingGoodsStore " +
		"SportsActivityLocation SportsClub StadiumOrArena Store TattooParlor TelevisionStation TennisComplex TireShop " +
		"TouristInformationCenter ToyStore TravelAgency VacationRental WholesaleStore Winery",
	// Deliveries, broadcasts, course instances and series are events that have no rich result.
	"Event": "BusinessEvent ChildrensEvent ComedyEvent ConferenceEvent DanceEvent EducationEvent ExhibitionEvent Festival " +
		"FoodEvent Hackathon LiteraryEvent MusicEvent PerformingArtsEvent SaleEvent ScreeningEvent SocialEvent SportsEvent " +
		"TheaterEvent VisualArtsEvent",
	"Article": "AdvertiserContentArticle AnalysisNewsArticle APIReference AskPublicNewsArticle BackgroundNewsArticle " +
		"BlogPosting DiscussionForumPosting LiveBlogPosting MedicalScholarlyArticle NewsArticle OpinionNewsArticle Report " +
		"ReportageNewsArticle ReviewNewsArticle SatiricalArticle ScholarlyArticle SocialMediaPosting TechArticle",
	"WebPage": "AboutPage CheckoutPage CollectionPage ContactPage FAQPage ImageGallery ItemPage MediaGallery MedicalWebPage " +
		"ProfilePage QAPage RealEstateListing SearchResultsPage VideoGallery",
	"Organization": "Corporation EducationalOrganization GovernmentOrganization MedicalOrganization NGO OnlineBusiness " +
		"OnlineStore SportsOrganization",
	"Product":             "Car IndividualProduct Motorcycle ProductGroup ProductModel SomeProducts Vehicle",
	"SoftwareApplication": "MobileApplication WebApplication",
	"Review":              "CriticReview UserReview",
	"ItemList":            "OfferCatalog",
})

// supertypes has all the supertypes, but Thing, of the types that pages commonly have.
var supertypes = byMember(map[string]string{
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
})

// partialSupertypes has, for each family, the types that only some of its members are a kind of.
var partialSupertypes = map[string]string{
	"LocalBusiness": "AutomotiveBusiness CivicStructure EmergencyService EntertainmentBusiness FinancialService FoodEstablishment " +
		"GovernmentOffice HealthAndBeautyBusiness HomeAndConstructionBusiness LegalService LodgingBusiness MedicalBusiness " +
		"MedicalClinic MedicalOrganization Physician Resort SportsActivityLocation Store",
	"Article":      "BlogPosting CriticReview NewsArticle Review ScholarlyArticle SocialMediaPosting TechArticle",
	"WebPage":      "CollectionPage MediaGallery",
	"Organization": "CivicStructure OnlineBusiness Place",
	"Product":      "Vehicle",
}

// OfType returns the items, nested ones too, that have a type, in any case, or one of its subtypes.
func (g *Graph) OfType(name string) []*Node {
	return withType(g.all, func(t string) bool {
		family := familyOf(t)
		return strings.EqualFold(t, name) || strings.EqualFold(family, name) || hasName("Thing "+supertypes[family], name)
	})
}

// PossiblyOfType returns the items that have a type whose supertypes are not all known, and may include this one.
func (g *Graph) PossiblyOfType(name string) []*Node {
	return withType(g.all, func(t string) bool {
		family := familyOf(t)
		_, isKnown := supertypes[family]
		return !isKnown || t != family && hasName(partialSupertypes[family], name)
	})
}

func withType(nodes []*Node, matches func(string) bool) (items []*Node) {
	for _, n := range nodes {
		if slices.ContainsFunc(n.types, matches) {
			items = append(items, n)
		}
	}
	return items
}

func hasName(names, name string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(other string) bool { return strings.EqualFold(other, name) })
}
