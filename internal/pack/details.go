package pack

import (
	"encoding/json"

	"github.com/sitewalk-go/sitewalk/storage"
)

// ReadDetails reads the content of a details blob, which is JSON.
func ReadDetails(content []byte) (details storage.Details, err error) {
	err = json.Unmarshal(content, &details)
	return details, err
}
