package journal

import (
	"fmt"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/storage"
)

// deletedKey holds the highest crawl ID ever deleted, so that none is used again.
const deletedKey = "sitewalk/deleted-crawl"

func (j *Journal) highestDeleted() (int64, storage.Document, error) {
	document, err := stored.Document(j.ctx, j.store, j.site, deletedKey)
	if err != nil || document.Version == 0 {
		return 0, document, err
	}
	id, err := strconv.ParseInt(string(document.Value), 10, 64)
	if err != nil {
		err = fmt.Errorf("document %s is damaged: %w", deletedKey, err)
	}
	return id, document, err
}

// Delete deletes a crawl, and the shared values that no other has a claim on.
func (j *Journal) Delete(id int64) error {
	deleted, document, err := j.highestDeleted()
	if err == nil && id > deleted {
		document.Value = strconv.AppendInt(nil, id, 10)
		err = j.store.PutDocuments(j.ctx, []storage.Document{document})
	}
	if err == nil {
		err = j.delete(storage.Deletion{Scope: storage.DeleteCrawl, Crawl: id})
	}
	if err != nil {
		return err
	}
	return stored.Sweep(j.ctx, j.store, j.site)
}

// DeleteSite deletes the site, and with it the journal's lease.
func (j *Journal) DeleteSite() error { return j.delete(storage.Deletion{Scope: storage.DeleteSite}) }

// DropHTML deletes a crawl's HTML, unless that has been done. The record says so first,
// so that no later crawl counts on HTML that is gone, and a document says so last.
func (j *Journal) DropHTML(crawl storage.Crawl) error {
	if !crawl.State.Ended() {
		return fmt.Errorf("crawl %d of %s can still be resumed; cancel or delete it instead", crawl.ID, crawl.Site)
	}
	done, err := stored.Document(j.ctx, j.store, j.site, "sitewalk/html-dropped/"+strconv.FormatInt(crawl.ID, 10))
	if err != nil || done.Version > 0 {
		return err
	}
	j.Crawl = crawl
	j.Crawl.HTMLDropped = true
	if err := j.Commit(storage.Batch{}); err != nil {
		return err
	}
	if err := j.delete(storage.Deletion{Scope: storage.DeleteHTML, Crawl: crawl.ID}); err != nil {
		return err
	}
	done.Crawl, done.Value = crawl.ID, []byte("true")
	return j.store.PutDocuments(j.ctx, []storage.Document{done})
}

func (j *Journal) delete(deletion storage.Deletion) error {
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	deletion.Lease = j.lease
	err := j.store.Delete(j.ctx, deletion)
	j.siteDeleted = err == nil && deletion.Scope == storage.DeleteSite
	return err
}
