package walk

import "testing"

func TestTheHelpForACommandIsNoAction(t *testing.T) {
	for uri, isAction := range map[string]bool{
		"/help?cmd=delete": false, "/help?cmd=/logout": false, "/cgi-bin/man.cgi?command=purge": false,
		"/help?cmd=delete&id=7": true, "/help?action=delete": true, "/ticket?cmd=delete": true,
	} {
		if got := CheckLink("https://example.com"+uri, false) != nil; got != isAction {
			t.Errorf("%s is an action: %t, want %t", uri, got, isAction)
		}
	}
}
