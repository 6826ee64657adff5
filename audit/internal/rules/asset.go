package rules

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

func assetRules() []Rule {
	const assets = storage.CheckAssets
	return []Rule{{
		ID: "asset.broken", Severity: Error, Title: "Missing images, stylesheets, scripts and files", Local: true, NeedsCheck: assets,
		When: "A page loads or links to a file that is dead. A share image, a font, an object or another host's script is a warning, " +
			"and an icon or a manifest a notice. A link to a file that the crawl itself requested is link.broken.",
		Why:   "Visitors see a gap or an unstyled page, or a feature does not work.",
		Fix:   "Put the file back, or correct or remove the reference.",
		Check: perReference(assets, judgeDeadAsset), AlsoJudges: anyPage,
	}, {
		ID: "asset.wrong-type", Severity: Error, Title: "Pages in place of images, scripts and other files", Local: true, NeedsCheck: assets,
		When: "The first bytes of an image, icon, font, stylesheet, script, manifest, media file or embedded file are HTML, " +
			"or a stylesheet is sent as HTML. So are those of a linked file whose neighbours are files. Severities are those of asset.broken.",
		Why:   "The browser cannot use it. The file is often missing, and the server answers with its homepage or an error page.",
		Fix:   "Put the file back or correct the reference, and have the server answer 404 for what it lacks.",
		Check: perReference(assets, judgeAssetType), AlsoJudges: anyPage, NoContent: true,
	}, {
		ID: "asset.redirected", Severity: Notice, Title: "Files that have moved", Local: true, NeedsCheck: assets,
		When: "A file redirects for good. One that leads from the site to a CDN, to a signed URL, to another format or size, " +
			"or from an alias such as latest is passed over.",
		Why:   "Each visit waits for an extra request, and the file is lost on the day that the redirect is dropped.",
		Fix:   "Name the file where it now is.",
		Check: perReference(assets, judgeMovedAsset), AlsoJudges: anyPage,
	}, {
		ID: "asset.heavy-image", Severity: Notice, Title: "Heavy images", Local: true, NeedsCheck: assets,
		When:  "An image that a page loads declares over {image_bytes} bytes. Of those in a srcset or a picture, one is judged.",
		Why:   "It is slow to appear, above all on a phone.",
		Fix:   "Scale it to the size at which it is shown, and save it as WebP or AVIF.",
		Check: perReference(assets, judgeImageWeight), AlsoJudges: anyPage,
	}, {
		ID: "asset.heavy-page", Severity: Warning, Title: "Heavy pages", Local: true, NeedsCheck: assets,
		When: "The files that a page loads declare over {page_bytes} bytes between them. " +
			"Those that declare no size, and what stylesheets and scripts load, are not counted.",
		Why:   "The page is slow to load, and costs visitors data.",
		Fix:   "Shrink the largest files, and drop what the page does not need.",
		Check: perPage(checkPageWeight), AlsoJudges: anyPage,
	}}
}

// harm returns how bad it is that a page has to do without an asset.
func harm(p *Pass, ref Reference) Severity {
	switch ref.Role {
	case storage.RoleStylesheet, storage.RoleImage, storage.RoleMedia, storage.RoleFile:
		return Error
	case storage.RoleScript: // Another host's is often a tracker or a widget.
		return errorIf(p.OnSite(ref.URL))
	case storage.RoleIcon, storage.RoleManifest:
		return Notice
	default:
		return Warning
	}
}

// nameAsset starts a sentence about an asset.
func nameAsset(p *Pass, ref Reference) string {
	noun := strings.ReplaceAll(string(ref.Role), "_", " ")
	switch ref.Role {
	case storage.RoleFile:
		noun = "linked file"
	case storage.RoleMedia:
		noun = "media file"
	default:
	}
	return "The " + noun + " " + short(p, ref.URL)
}

// wasCrawled reports whether a reference is a link whose target the crawl asked for, so that the link and redirect rules have it.
func wasCrawled(p *Pass, ref Reference) bool {
	r := p.Record(ref.URL)
	return ref.Role == storage.RoleFile && r != nil && (!r.Unread() || isRedirect(r))
}

func judgeDeadAsset(p *Pass, _ *Page, ref Reference) (Fault, bool) {
	if wasCrawled(p, ref) {
		return Fault{}, false
	}
	if !isDead(ref.Result) {
		unknownIfUntold(p, ref.URL)
		return Fault{}, false
	}
	fault := Fault{Message: nameAsset(p, ref) + " " + describeDeath(p, ref.Result), Evidence: describeReference(ref), Severity: harm(p, ref)}
	blameFiles(p, &fault, ref)
	if p.Record(ref.URL).Fails() && fault.Cause == textcheck.UploadKey(ref.URL) { // It is linked too, as an embedded PDF often is.
		fault.PartOf = engine.CauseID("link.broken", textcheck.WithoutTokens(ref.URL))
	}
	return fault, true
}

// isPageInstead reports whether a live asset is HTML that a browser cannot use. It goes by an image's or a script's bytes
// whatever their label, and by a stylesheet's label too.
func isPageInstead(p *Pass, ref Reference) bool {
	const html = "text/html"
	result := ref.Result
	if !isAlive(result) || result.Status == http.StatusNoContent {
		return false
	}
	switch ref.Role {
	case storage.RoleStylesheet:
		return result.ContentType == html || result.SniffedType == html
	case storage.RoleImage, storage.RoleShareImage, storage.RoleIcon, storage.RoleScript, storage.RoleFont, storage.RoleManifest:
		return result.SniffedType == html
	case storage.RoleMedia, storage.RoleObject: // A player's script may take a video's page, and an object may show a page.
		return result.SniffedType == html && urls.IsFile(ref.URL)
	case storage.RoleFile:
		return result.SniffedType == html && !wasCrawled(p, ref) && isAmongFiles(p, ref.URL)
	default:
		return false
	}
}

// isAmongFiles reports whether the crawl saw a real file in a URL's folder. Elsewhere, a wiki may name a page after a picture.
func isAmongFiles(p *Pass, url string) bool {
	pattern := shape.FilePattern(url)
	return slices.ContainsFunc(p.Crawl().Probes, func(probe storage.Probe) bool {
		return probe == storage.Probe{Pattern: pattern, NoHead: probe.NoHead}
	})
}

func judgeAssetType(p *Pass, _ *Page, ref Reference) (Fault, bool) {
	if !isPageInstead(p, ref) {
		return Fault{}, false
	}
	what := " is an HTML page"
	if ref.Result.SniffedType != "text/html" {
		what = " is sent as text/html, so browsers ignore it"
	} else if ref.Result.FinalURL != "" {
		what = " redirects to " + short(p, ref.Result.FinalURL) + ", which is an HTML page"
	}
	return Fault{
		Message: nameAsset(p, ref) + what, Evidence: describeReference(ref), Cause: textcheck.UploadKey(ref.URL), Severity: harm(p, ref),
	}, true
}

func judgeMovedAsset(p *Pass, page *Page, ref Reference) (Fault, bool) {
	move, moved := permanentMove(ref.Result)
	if !moved || wasCrawled(p, ref) || isPageInstead(p, ref) {
		return Fault{}, false
	}
	if judgedOnce[isDelivered](p, ref.URL, func() bool { return isDelivery(p, move) || move.IsMeant() }) {
		return Fault{}, false
	}
	isMixed := urls.IsHTTPS(page.URL) && !urls.IsHTTPS(ref.URL) && p.OnSite(ref.URL) == p.OnSite(move.To)
	if isMixed && urls.RequestURI(move.From) == urls.RequestURI(move.To) { // The security rules ask for the same edit.
		return Fault{}, false
	}
	fault := Fault{Message: nameAsset(p, ref) + " redirects to " + short(p, move.To), Evidence: describeReference(ref)}
	blameRewrite(p, &fault, move, "Uses files under")
	return fault, true
}

// isDelivery reports whether a redirect is how a file is served: by a CDN, or in a size, a format or a version that the server picks.
func isDelivery(p *Pass, move textcheck.Move) bool {
	from, to := urls.Path(move.From), urls.Path(move.To)
	isProxied := strings.Contains(move.To, urls.Host(move.From)+from)
	toCDN := urls.BareHost(move.From) != urls.BareHost(move.To) && (p.OnSite(move.From) || isProxied)
	isVariant := textcheck.UploadKey(move.From) == textcheck.UploadKey(move.To) || strings.HasPrefix(to, from+".")
	return toCDN || isVariant || path.Ext(from) != path.Ext(to) || strings.Contains(from, "@") && from != to
}

func isHeavyImage(p *Pass, ref Reference) bool {
	return ref.Role == storage.RoleImage && ref.Loaded && isAlive(ref.Result) && !isPageInstead(p, ref) &&
		ref.Result.Size > int64(p.Thresholds.ImageBytes)
}

// lacksSize reports whether a page loads a picture of unknown weight. Text, SVG included, lacks a size when it is compressed on its way.
func lacksSize(ref Reference) bool {
	if ref.Role != storage.RoleImage || !ref.Loaded || !isAlive(ref.Result) || ref.Result.Size > 0 {
		return false
	}
	return strings.HasPrefix(ref.Result.SniffedType, "image/") && ref.Result.SniffedType != "image/svg+xml"
}

func judgeImageWeight(p *Pass, _ *Page, ref Reference) (Fault, bool) {
	if lacksSize(ref) {
		p.Unknown("the server declares no size for some images", ref.URL)
	}
	if !isHeavyImage(p, ref) {
		return Fault{}, false
	}
	return Fault{
		Message:  nameAsset(p, ref) + " weighs " + phrase.Size(ref.Result.Size),
		Evidence: phrase.Join(cmp.Or(ref.Result.SniffedType, ref.Result.ContentType), describeReference(ref)),
	}, true
}

// mayHideWeight reports whether a file went unmeasured in this check, though another might measure it.
func mayHideWeight(result *storage.CheckResult) bool {
	if result == nil {
		return true
	}
	switch result.Reason {
	case storage.ReasonRobots, storage.ReasonAction, storage.ReasonUnauthorized, storage.ReasonPrivateAddress, storage.ReasonClientError:
		return false
	default:
		return result.Verdict == storage.VerdictUnknown
	}
}

func checkPageWeight(p *Pass, page *Page) {
	var total int64
	var largest Reference
	var isPartial bool
	counted := map[string]bool{}
	for _, ref := range p.References(page) {
		if !ref.Loaded || counted[ref.URL] {
			continue
		}
		isPartial = isPartial || mayHideWeight(ref.Result) || lacksSize(ref)
		if !isAlive(ref.Result) || ref.Result.Size == 0 {
			continue
		}
		counted[ref.URL] = true
		total += min(ref.Result.Size, 1<<40) // A server can declare anything.
		if largest.Result == nil || ref.Result.Size > largest.Result.Size {
			largest = ref
		}
	}
	limit := int64(p.Thresholds.PageBytes)
	if total <= limit {
		if isPartial {
			p.Unknown("the check did not measure all that some pages load", page.URL)
		}
		return
	}
	fault := Fault{
		Message:  fmt.Sprintf("Loads %s in %s", phrase.Size(total), textutil.Plural(len(counted), "file")),
		Evidence: fmt.Sprintf("the largest is %s, at %s", short(p, largest.URL), phrase.Size(largest.Result.Size)), Cause: "many files",
	}
	if total-largest.Result.Size <= limit && 2*largest.Result.Size > total {
		key := textcheck.ReferenceKey(largest.URL)
		fault.Evidence = "of " + phrase.Size(total) + " in all"
		fault.Message = fmt.Sprintf("Loads %s, which weighs %s", short(p, largest.URL), phrase.Size(largest.Result.Size))
		fault.Cause = key
		fault.PartOf = engine.CauseID("asset.heavy-image", key)
	}
	p.Report(fault)
}
