package model

import "github.com/sitewalk-go/sitewalk/internal/store/storeio"

// LeftOut reports whether the caller chose not to have a row's URL requested. The row may be nil.
func (r *Row) LeftOut() bool { return r != nil && storeio.IsLeftOut(r.Page) }
