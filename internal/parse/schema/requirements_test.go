package schema

import "testing"

func TestOnlyWhatStandsBetweenAnItemAndItsRichResultIsAGap(t *testing.T) {
	const hat = `{'@type':'Product','name':'Hat','offers':{'price':9}}`
	for _, test := range []struct {
		name, blocks string
		gaps         int
	}{
		{"an online event", `{'@type':'Event','eventAttendanceMode':'https://schema.org/OnlineEventAttendanceMode'}`, 0},
		{"an event at a virtual location", `{'@type':'Event','name':'E','location':{'@type':'VirtualLocation','url':'/'}}`, 0},
		{"a hybrid event", `{'@type':'Event','name':'E','startDate':'2026',
			'location':[{'@type':'VirtualLocation','url':'/'},{'@type':'Place','name':'Hall'}]}`, 1},
		{"a holiday home", `{'@type':'VacationRental','name':'Cottage'}`, 0},
		{"a hotel", `{'@type':'Hotel','name':'Grand'}`, 1},
		{"a car", `{'@type':'Car','name':'Runabout'}`, 0},
		{"a car that is a product too", `{'@type':['Car','Product'],'name':'Runabout'}`, 1},
		{"a site builder's blank business", `{'@type':'LocalBusiness','address':'','image':'logo.png'}`, 0},
		{"a business without a name", `{'@type':'LocalBusiness','address':'1 High St'}`, 1},
		{"a theme's lesser description", `[{'@type':'Product','name':'Hat'},{'@type':'Product','image':'a.png'},` + hat + `]`, 0},
		{"another product", `[{'@type':'Product','name':'Cap'},` + hat + `]`, 1},
		{"two with one faulty offer", `[{'@type':'Product','name':'Hat','offers':{'@id':'o','url':'/'}},
			{'@type':'Product','name':'Hat','offers':{'@id':'o'}}]`, 1},
		{"a trail of one", `{'@type':'BreadcrumbList','itemListElement':{'name':'Home'}}`, 0},
		{"a second trail", `[{'@type':'BreadcrumbList','itemListElement':[{'position':1},{'position':2}]},
			{'@type':'BreadcrumbList','itemListElement':[{'position':1,'name':'Home','item':'/'},{'position':2,'name':'Hats'}]}]`, 0},
	} {
		if gaps := read(t, test.blocks).Gaps(); len(gaps) != test.gaps {
			t.Errorf("%s: got %v, want %d gaps", test.name, gaps, test.gaps)
		}
	}
}
