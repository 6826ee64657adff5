package hours

import (
	"math/bits"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// The roles of the terms of a schedule. The first seven are the days.
const (
	monday prose.Role = 1 << iota
	tuesday
	wednesday
	thursday
	friday
	saturday
	sunday
	holiday
	timeRange
	allDay
	closed
	appointment
	through // joins the ends of a range
	between // makes "and" join a range
	joining // says nothing by itself

	everyDay = holiday - 1
	anyDay   = everyDay | holiday
	anyTime  = timeRange | allDay | closed | appointment
)

// Each list runs through English, German, French, Spanish, Italian, Dutch, Portuguese, the Nordic languages,
// Polish and Japanese, and leaves out what an earlier language has.
var scheduleWords = prose.NewVocabulary(map[prose.Role]string{
	monday: `monday mondays mon mo montag montags lundi lundis lun lunes lunedì lunedi maandag ma segunda segunda-feira seg
		måndag måndagar mån mandag man maanantai poniedziałek poniedziałku pon pn 月 月曜 月曜日`,
	tuesday: `tuesday tuesdays tues tue tu dienstag dienstags di mardi mardis mar martes martedì martedi dinsdag terça terça-feira ter
		tisdag tisdagar tis tirsdag tirs tir tiistai ti wtorek wtorku wt 火 火曜 火曜日`,
	wednesday: `wednesday wednesdays weds wed we mittwoch mittwochs mi mercredi mercredis mer miércoles miercoles mié mercoledì mercoledi
		woensdag wo woe quarta quarta-feira qua onsdag onsdagar ons keskiviikko ke środa środy śr 水 水曜 水曜日`,
	thursday: `thursday thursdays thurs thur thu th donnerstag donnerstags do jeudi jeudis jeu jueves jue giovedì giovedi gio donderdag
		quinta quinta-feira qui torsdag torsdagar tors tor torstai to czwartek czwartku czw 木 木曜 木曜日`,
	friday: `friday fridays fri fr freitag freitags vendredi vendredis ven viernes vie venerdì venerdi vrijdag vr vrij sexta sexta-feira sex
		fredag fredagar fre perjantai pe piątek piątku pt 金 金曜 金曜日`,
	saturday: `saturday saturdays sat sa samstag samstags sonnabend samedi samedis sam sábado sábados sabado sáb sabato sab zaterdag za zat
		lördag lördagar lör lørdag lørdager lør lauantai la sobota soboty sobotę sob sb 土 土曜 土曜日`,
	sunday: `sunday sundays sun su sonntag sonntags so sonn dimanche dimanches dim domingo domingos dom domenica zondag zo zon
		söndag söndagar sön søndag søndager søn sunnuntai niedziela niedziele niedzieli niedz ndz nd 日 日曜 日曜日`,
	saturday - 1: `weekdays weekday m-f m–f werktags wochentags en_semaine l-v l–v laborables feriali werkdagen doordeweeks dias_úteis
		vardagar hverdage hverdager arkisin dni_robocze 平日`,
	friday - 1:                 `m-th m–th m-thu m-thurs l-j`,
	sunday - 1:                 `m-sa m–sa m-sat l-s`,
	friday | saturday:          `f-sa f–sa f-sat`,
	friday | saturday | sunday: `f-su f–su f-sun`,
	saturday | sunday:          `weekends weekend wochenende week-end fines_de_semana fin_de_semana fins_de_semana fim_de_semana helger 週末`,
	everyDay: `daily everyday every_day 7_days 7_days_a_week seven_days seven_days_a_week all_days täglich jeden_tag tous_les_jours 7j/7
		todos_los_días tutti_i_giorni dagelijks elke_dag iedere_dag todos_os_dias diariamente alla_dagar dagligen alle_dage alle_dager
		hver_dag päivittäin joka_päivä codziennie 毎日 年中無休`,
	holiday: `holidays public_holidays bank_holidays public_holiday bank_holiday feiertage feiertags feiertagen feiertag jours_fériés
		festivos festivi feestdagen feriados helgdagar helligdage helligdager święta 祝 祝日`,
	allDay: `24/7 24x7 24_hours 24_hrs 24_hours_a_day 24h 24h/24 24_stunden rund_um_die_uhr 24_horas 24_ore 24_uur 24時間`,
	closed: `closed off geschlossen ruhetag fermé fermée cerrado chiuso gesloten fechado encerrado stängt lukket stengt suljettu
		zamknięte nieczynne 定休日 定休 休業 休診 休み`,
	appointment: `by_appointment by_appointment_only appointment_only nach_vereinbarung sur_rendez-vous con_cita_previa su_appuntamento
		op_afspraak por_marcação efter_aftale etter_avtale 予約制`,
	through: `to through thru till til until bis au à a al alle às as até hasta tot tot_en_met t/m do から`,
	between: `between zwischen entre tussen mellan mellem mellom`,
	joining: `and also from on open every today am pm morning mornings afternoon afternoons evening evenings breakfast brunch lunch
		dinner est edt cst cdt mst mdt pst pdt gmt bst cet ist aest und sowie von ab jeweils u geöffnet durchgehend in_der_zeit heute
		vormittag vormittags nachmittag nachmittags mittags abends et ainsi_que de du le dès à_partir ouvert matin midi après-midi
		soir déjeuner dîner y las los desde abierto mañana mañanas tarde tardes por_la comidas cenas e dal dalle ore il aperto mattina
		pomeriggio sera pranzo cena en van vanaf geopend das aberto manhã almoço jantar och og från fra kl klo ja i od w godz
		godzinach 午前 午後 ランチ ディナー`,
})

// The roles of the words of a time of day.
const (
	morning prose.Role = 1 << iota
	afternoon
	oClock
	noon
	midnight
	late
	onwards // comes before a time that needs no end
)

var clockWords = prose.NewVocabulary(map[prose.Role]string{
	morning:   `am`,
	afternoon: `pm`,
	oClock:    `h hs hrs uhr uur u horas heures 時`,
	noon:      `noon midday midi`,
	midnight:  `midnight mitternacht minuit medianoche mezzanotte`,
	late:      `late close sunset dusk`,
	onwards:   `from ab dès dalle vanaf`,
})

// The roles of the words around a schedule.
const (
	hoursLabel prose.Role = 1 << iota
	openVerb
	eventWord
	month
	measure // shows that a range of numbers is not one of times
)

var contextWords = prose.NewVocabulary(map[prose.Role]string{
	hoursLabel: `hours opening_hours business_hours office_hours our_hours store_hours shop_hours trading_hours working_hours hours_are
		hours_of_operation opening_times open_times business_times timings timing workshop_hours workshop_opening_hours
		öffnungszeiten öffnungszeit sprechzeiten
		sprechstunden geschäftszeiten bürozeiten ordinationszeiten servicezeiten horaires horaire ouverture horario horarios horari
		orari orario apertura openingstijden openingsuren horário horários funcionamento atendimento öppettider åbningstider åpningstider
		aukioloajat opnunartími godziny_otwarcia godziny_pracy godziny_przyjęć 営業時間 診療時間 受付時間 開館時間`,
	openVerb: `open opening workshop_open golf_course_open geöffnet offen ouvert ouverte ouverts ouvrons abierto abiertos abrimos
		aperto aperti aperta geopend aberto abertos öppet åbent åben åpent avoinna auki czynne czynna otwarte 営業`,
	eventWord: `event concert gig festival conference webinar workshop workshops seminar class classes course lesson lessons lecture
		session sessions meetup meeting doors tickets showtimes screening performance performances rehearsal rehearsals camp quiz
		party parade tasting timetable agenda programme maintenance outage downtime registration happy_hour happy_hours open_day
		open_days open_house open_mic open_evening grand_opening live_music join_us check-in open_source polls polling voting salary
		shift shifts roadworks estimated_delivery expected_delivery delivery_window delivery_slot konzert veranstaltung kurs kurse
		vortrag einlass offenen_tür spectacle cours conférence portes_ouvertes concierto curso clases evento concerto corso lezioni
		cursus evenement konsert koncert wydarzenie 開催 開演 イベント`,
	month: `january february march april may june july august september october november december jan feb mar apr jun jul aug sep sept oct
		nov dec januar jänner februar märz mai juni juli oktober dezember janvier février mars avril juin juillet août septembre octobre
		novembre décembre enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre gennaio febbraio aprile
		maggio giugno luglio settembre ottobre dicembre januari februari maart mei augustus janeiro fevereiro março maio junho julho
		setembro outubro novembro dezembro maj augusti marts desember stycznia lutego marca kwietnia maja czerwca lipca sierpnia września
		października listopada grudnia 月`,
	measure: `days day weeks months years hours minutes mins min people guests players business working km miles kg tage werktage jahre
		stunden minuten personen jours ans días años giorni anni dagen dias euro euros eur kr zł`,
})

// IsDay reports whether a word names one or more days.
func IsDay(word string) bool { return scheduleWords.Of(word)&anyDay != 0 }

// IsLabel reports whether a word such as "Hours" or "Open" announces a schedule.
func IsLabel(word string) bool { return contextWords.Of(word)&(hoursLabel|openVerb) != 0 }

// IsAllDay reports whether a phrase such as "24 hours" starts at an offset.
func IsAllDay(p prose.Text, at int) bool {
	_, r := scheduleWords.After(p, at)
	return r == allDay
}

// DayCode returns schema.org's code for the name of a day, such as "Mo". It returns any other word as it is.
func DayCode(name string) string {
	if days := uint32(scheduleWords.Of(name) & everyDay); bits.OnesCount32(days) == 1 {
		return "MoTuWeThFrSaSu"[2*bits.TrailingZeros32(days):][:2]
	}
	return name
}
