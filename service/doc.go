// Package service keeps many sites fresh. It stores each site's settings and due times, crawls the site when
// it is due, and runs the passes that follow a crawl.
//
// All that a [Service] knows is in its store, so any number of them, in any number of processes, work on the
// same sites together. [Service.Run] does the work in this process, and package worker spreads it over many.
// Package dashboard is the web interface.
package service
