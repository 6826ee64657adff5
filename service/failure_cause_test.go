package service

import (
	"context"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/verify"
)

func TestAStartFailuresCauseDoesNotChangeItsReason(t *testing.T) {
	for _, cause := range []error{nil, context.DeadlineExceeded, verify.ErrOptedOut, forbiddenError{sitewalk.ErrInvalid}} {
		if got := reasonOf(&sitewalk.StartError{Err: cause}); got != ReasonStartFailed {
			t.Errorf("with the cause %v, the reason is %s", cause, got)
		}
	}
}
