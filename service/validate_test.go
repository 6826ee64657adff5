package service_test

import (
	"errors"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestValidateSiteNeedsNoService(t *testing.T) {
	if err := service.ValidateSite("", "example.test", service.Settings{CadenceDays: 7}); err != nil {
		t.Errorf("a good site is refused: %v", err)
	}
	for url, settings := range map[string]service.Settings{
		"https://jo:secret@example.test": {},
		"ftp://example.test/":            {},
		"cadence.test":                   {CadenceDays: -1},
		"list.test":                      {Options: sitewalk.Options{URLs: []string{"https://other.test/"}}},
	} {
		if err := service.ValidateSite("", url, settings); !errors.Is(err, sitewalk.ErrInvalid) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
