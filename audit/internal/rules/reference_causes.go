package rules

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// losses is what the checked URLs have in common, so that those which one edit mends can share a cause.
type losses struct {
	// live has the hosts and the folders in which something is alive.
	live map[string]bool
	// hosts counts the URLs of each host that did not answer, and rewrites those that each redirect rule moves.
	hosts    map[string]int
	rewrites map[textcheck.Move]int
	// uploads has the dead URLs of each upload, and folders counts the uploads under each folder that have any.
	uploads map[string]*upload
	folders map[string]int
}

type upload struct {
	sizes int
	// name is the shortest of their URLs, which is the original's if that is among them.
	name string
}

// leastInFolder is how many missing uploads, with no live one beside them, make a missing folder.
const leastInFolder = 3

func countLosses(p *Pass) *losses {
	l := &losses{
		live: map[string]bool{}, hosts: map[string]int{}, rewrites: map[textcheck.Move]int{},
		uploads: map[string]*upload{}, folders: map[string]int{},
	}
	for result := range p.CheckResults() {
		if isAlive(result) {
			l.addLive(result)
		} else if isDead(result) {
			l.addDead(result)
		}
	}
	return l
}

func (l *losses) addLive(result *storage.CheckResult) {
	l.live[urls.Host(result.URL)] = true
	for _, folder := range urls.Folders(result.URL) {
		l.live[folder] = true
	}
	if move, moved := permanentMove(result); moved {
		l.rewrites[move.Rewrite()]++
	}
}

func (l *losses) addDead(result *storage.CheckResult) {
	if isHostFailure(result) {
		l.hosts[urls.Host(result.URL)]++
	}
	key := textcheck.UploadKey(result.URL)
	if l.uploads[key] == nil {
		l.uploads[key] = &upload{name: result.URL}
		for _, folder := range urls.Folders(result.URL) {
			l.folders[folder]++
		}
	}
	u := l.uploads[key]
	u.sizes++
	if len(result.URL) < len(u.name) || len(result.URL) == len(u.name) && result.URL < u.name {
		u.name = result.URL
	}
}

// isHostFailure reports whether a dead URL's own host gives no proper answer.
func isHostFailure(result *storage.CheckResult) bool {
	return result.FinalURL == "" && result.Reason != storage.ReasonClientError
}

// missingFolder returns the folder whose loss accounts for a dead file, or "": the deepest that has all the dead files of the
// highest one without a live file.
func (l *losses) missingFolder(url string) (missing string) {
	for _, folder := range urls.Folders(url) {
		if missing == "" && !l.live[folder] && l.folders[folder] >= leastInFolder || missing != "" && l.folders[folder] == l.folders[missing] {
			missing = folder
		}
	}
	return missing
}

// widen gives a fault the cause and the message that it shares with others. What it said becomes its evidence.
func widen(fault *Fault, cause, message string) {
	fault.Evidence = phrase.Join(fault.Message, fault.Evidence)
	fault.Message = message
	fault.Cause = cause
}

// blameHost gives a dead URL its host's cause, if nothing there answers. The verb leads up to the host's name.
func blameHost(p *Pass, fault *Fault, result *storage.CheckResult, verb string) bool {
	l, host := engine.Shared(p, countLosses), urls.Host(result.URL)
	if !isHostFailure(result) || l.live[host] {
		return false
	}
	fault.Cause = "host " + host
	if l.hosts[host] > 1 {
		widen(fault, fault.Cause, fmt.Sprintf("%s %s/, which %s", verb, urls.Origin(result.URL), describeDeath(p, result)))
	}
	return true
}

// blameFiles gives a dead asset the cause of its host, its folder or its upload.
func blameFiles(p *Pass, fault *Fault, ref Reference) {
	result := ref.Result
	if blameHost(p, fault, result, "Uses files from") {
		return
	}
	l := engine.Shared(p, countLosses)
	fault.Cause = textcheck.UploadKey(result.URL)
	if folder := l.missingFolder(result.URL); folder != "" {
		widen(fault, "folder "+folder, fmt.Sprintf("Uses files under %s, where none was found", short(p, folder)))
	} else if u := l.uploads[fault.Cause]; u.sizes > 1 && (ref.Role == storage.RoleImage || strings.HasSuffix(fault.Cause, ".*")) {
		widen(fault, fault.Cause, fmt.Sprintf("The image %s is missing in %d sizes", short(p, u.name), u.sizes))
	}
}

// blameRewrite gives a moved URL the cause of its redirect rule. The verb leads up to the folder's name.
func blameRewrite(p *Pass, fault *Fault, move textcheck.Move, verb string) {
	rewrite := move.Rewrite()
	if rewrite == move {
		return
	}
	fault.Cause = rewrite.From + " " + rewrite.To
	if engine.Shared(p, countLosses).rewrites[rewrite] > 1 {
		widen(fault, fault.Cause, fmt.Sprintf("%s %s, which has moved to %s", verb, short(p, rewrite.From), short(p, rewrite.To)))
	}
}
