package dashboard

// outcome is what a change did. The next page gets its name and not its text, so that a link cannot inject a notice.
type outcome string

const (
	saved       outcome = "saved"
	branded     outcome = "branded"
	readdressed outcome = "readdressed"
	removed     outcome = "removed"
	removing    outcome = "removing"
	opened      outcome = "opened"
	waived      outcome = "waived"
	closed      outcome = "closed"
	noted       outcome = "noted"
	unwaived    outcome = "unwaived"

	segmentSaved   outcome = "segment-saved"
	segmentRemoved outcome = "segment-removed"
	fieldSaved     outcome = "field-saved"
	fieldRemoved   outcome = "field-removed"
	alertsRetried  outcome = "retried"
	proved         outcome = "proved"
	revoked        outcome = "revoked"
)

func (o outcome) notice() string {
	return map[outcome]string{
		saved:       "The settings are saved. They apply from the next crawl.",
		branded:     "The name and logo are saved.",
		readdressed: "The address is saved.",
		removed:     "The site and all its crawls were removed.",
		removing:    "The site will be gone as soon as its crawl has stopped.",
		opened:      "The fix is open. Every crawl from now on checks it.",
		waived:      "The waiver is in force.",
		closed:      "The fix is closed. It keeps its history under “Closed fixes”, where it can be reopened.",
		noted:       "The note is saved.",
		unwaived:    "The waiver is taken back. Its findings count again, unless another waiver covers them.",

		segmentSaved:   "The segment is saved. It applies to all of the site's crawls.",
		segmentRemoved: "The segment is removed. No crawl has changed.",
		fieldSaved:     "The field is saved. It applies to every crawl that kept its HTML.",
		fieldRemoved:   "The field is removed. No crawl has changed.",
		alertsRetried:  "The alerts are being tried again.",
		proved:         "The domain is proved to be yours. The site is read once a week from now on.",
		revoked:        "The proof is taken back.",
	}[o]
}
