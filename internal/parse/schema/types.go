package schema

// familyOf returns the schema.org supertype by which a type is judged, or the type itself.
func familyOf(name string) string {
	switch name {
	case "AccountingService", "AdultEntertainment", "AmusementPark", "AnimalShelter", "ArchiveOrganization",
		"ArtGallery", "Attorney", "AutoBodyShop", "AutoDealer", "AutoPartsStore", "AutoRental", "AutoRepair",
		"AutoWash", "AutomatedTeller", "AutomotiveBusiness", "Bakery", "BankOrCreditUnion", "BarOrPub",
		"BeautySalon", "BedAndBreakfast", "BikeStore", "BookStore", "BowlingAlley", "Brewery",
		"CafeOrCoffeeShop", "Campground", "Casino", "ChildCare", "ClothingStore", "ComedyClub",
		"CommunityHealth", "ComputerStore", "ConvenienceStore", "CovidTestingFacility", "DaySpa", "Dentist",
		"DepartmentStore", "Dermatology", "DietNutrition", "Distillery", "DryCleaningOrLaundry", "Electrician",
		"ElectronicsStore", "Emergency", "EmergencyService", "EmploymentAgency", "EntertainmentBusiness",
		"ExerciseGym", "FastFoodRestaurant", "FinancialService", "FireStation", "Florist", "FoodEstablishment",
		"FurnitureStore", "GardenStore", "GasStation", "GeneralContractor", "Geriatric", "GolfCourse",
		"GovernmentOffice", "GroceryStore", "Gynecologic", "HVACBusiness", "HairSalon", "HardwareStore",
		"HealthAndBeautyBusiness", "HealthClub", "HobbyShop", "HomeAndConstructionBusiness", "HomeGoodsStore",
		"Hospital", "Hostel", "Hotel", "HousePainter", "IceCreamShop", "IndividualPhysician", "InsuranceAgency",
		"InternetCafe", "JewelryStore", "LegalService", "Library", "LiquorStore", "Locksmith", "LodgingBusiness",
		"MedicalBusiness", "MedicalClinic", "MensClothingStore", "Midwifery", "MobilePhoneStore", "Motel",
		"MotorcycleDealer", "MotorcycleRepair", "MovieRentalStore", "MovieTheater", "MovingCompany",
		"MusicStore", "NailSalon", "NightClub", "Notary", "Nursing", "Obstetric", "OfficeEquipmentStore",
		"Oncologic", "Optician", "Optometric", "Otolaryngologic", "OutletStore", "PawnShop", "Pediatric",
		"PetStore", "Pharmacy", "Physician", "PhysiciansOffice", "Physiotherapy", "PlasticSurgery", "Plumber",
		"Podiatric", "PoliceStation", "PostOffice", "PrimaryCare", "ProfessionalService", "Psychiatric",
		"PublicHealth", "PublicSwimmingPool", "RadioStation", "RealEstateAgent", "RecyclingCenter", "Resort",
		"Restaurant", "RoofingContractor", "SelfStorage", "ShoeStore", "ShoppingCenter", "SkiResort",
		"SportingGoodsStore", "SportsActivityLocation", "SportsClub", "StadiumOrArena", "Store", "TattooParlor",
		"TelevisionStation", "TennisComplex", "TireShop", "TouristInformationCenter", "ToyStore", "TravelAgency",
		"VacationRental", "WholesaleStore", "Winery":
		return "LocalBusiness"
	// Deliveries, broadcasts, course instances and series are events that have no rich result.
	case "BusinessEvent", "ChildrensEvent", "ComedyEvent", "ConferenceEvent", "DanceEvent", "EducationEvent",
		"ExhibitionEvent", "Festival", "FoodEvent", "Hackathon", "LiteraryEvent", "MusicEvent",
		"PerformingArtsEvent", "SaleEvent", "ScreeningEvent", "SocialEvent", "SportsEvent", "TheaterEvent",
		"VisualArtsEvent":
		return "Event"
	case "AdvertiserContentArticle", "AnalysisNewsArticle", "APIReference", "AskPublicNewsArticle",
		"BackgroundNewsArticle", "BlogPosting", "DiscussionForumPosting", "LiveBlogPosting",
		"MedicalScholarlyArticle", "NewsArticle", "OpinionNewsArticle", "Report", "ReportageNewsArticle",
		"ReviewNewsArticle", "SatiricalArticle", "ScholarlyArticle", "SocialMediaPosting", "TechArticle":
		return "Article"
	case "AboutPage", "CheckoutPage", "CollectionPage", "ContactPage", "FAQPage", "ImageGallery", "ItemPage",
		"MediaGallery", "MedicalWebPage", "ProfilePage", "QAPage", "RealEstateListing", "SearchResultsPage",
		"VideoGallery":
		return "WebPage"
	case "Corporation", "EducationalOrganization", "GovernmentOrganization", "MedicalOrganization", "NGO",
		"OnlineBusiness", "OnlineStore", "SportsOrganization":
		return "Organization"
	case "Car", "IndividualProduct", "Motorcycle", "ProductGroup", "ProductModel", "SomeProducts", "Vehicle":
		return "Product"
	case "MobileApplication", "WebApplication":
		return "SoftwareApplication"
	case "CriticReview", "UserReview":
		return "Review"
	case "OfferCatalog":
		return "ItemList"
	}
	return name
}
