// Package redirects plans and checks the redirects of a site's migration.
//
// Suggest proposes a target for each page that is gone, from stored crawls, and Write turns the proposals into CSV or into
// the rules of a web server. Check follows each old URL of such a plan, and says whether it arrives where it should.
package redirects
