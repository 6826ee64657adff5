package verify_test

import (
	"errors"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/verify"
)

func TestProofsAndOptOutsAreValidatedWithoutAStore(t *testing.T) {
	for _, test := range []struct {
		site, domain        string
		badProof, badOptOut bool
	}{
		{"shop", "example.test", false, false},
		{"", "example.test", true, false},
		{"shop", "192.0.2.1", true, false},
		{"shop", "ftp://", true, true},
	} {
		if err := verify.ValidateProof(test.site, test.domain); errors.Is(err, sitewalk.ErrInvalid) != test.badProof {
			t.Errorf("a proof of %+v: %v", test, err)
		}
		if err := verify.ValidateOptOut(test.domain); errors.Is(err, sitewalk.ErrInvalid) != test.badOptOut {
			t.Errorf("an opt-out of %+v: %v", test, err)
		}
	}
}
