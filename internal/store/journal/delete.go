package journal

import (
	"fmt"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// deletedKey holds the highest crawl ID ever deleted, so that none is used again.
const deletedKey = "sitewalk/deleted-crawl"

func (j *Journal) highestDeleted() (int64, storage.Document, error) {
	document, err := storeio.Document(j.ctx, j.store, j.site, deletedKey)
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
	_, err := j.DeleteAll([]int64{id})
	return err
}

// DeleteAll is [Journal.Delete] for several crawls, which costs less than a call for each. It returns
// those that it has deleted, also with an error.
func (j *Journal) DeleteAll(ids []int64) ([]int64, error) {
	for i, id := range ids {
		if err := j.deleteCrawl(id); err != nil {
			return ids[:i], err
		}
	}
	return ids, storeio.Sweep(j.ctx, j.store, j.site)
}

func (j *Journal) deleteCrawl(id int64) error {
	deleted, document, err := j.highestDeleted()
	if err != nil {
		return err
	}
	if id > deleted {
		document.Value = strconv.AppendInt(nil, id, 10)
		if err := j.store.PutDocuments(j.ctx, []storage.Document{document}); err != nil {
			return err
		}
	}
	if err := storeio.Release(j.ctx, j.store, j.site, id); err != nil {
		return err
	}
	return j.delete(storage.Deletion{Scope: storage.DeleteCrawl, Crawl: id})
}

// DeleteSite deletes the site, and with it the journal's lease.
func (j *Journal) DeleteSite() error { return j.delete(storage.Deletion{Scope: storage.DeleteSite}) }

// DropHTML deletes a crawl's HTML, unless that has been done. The record says so first,
// so that no later crawl counts on HTML that is gone, and a document says so last.
func (j *Journal) DropHTML(crawl storage.Crawl) error {
	if !crawl.State.Ended() {
		return fmt.Errorf("crawl %d of %s can still be resumed; cancel or delete it instead", crawl.ID, crawl.Site)
	}
	done, err := storeio.Document(j.ctx, j.store, j.site, "sitewalk/html-dropped/"+strconv.FormatInt(crawl.ID, 10))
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
	done.Crawl = crawl.ID
	done.Value = []byte("true")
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
