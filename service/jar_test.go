package service_test

import (
	"errors"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAJarWouldBeSharedByCustomers(t *testing.T) {
	_, err := service.New(memory.New(), service.Config{Wiring: sitewalk.Wiring{Jar: new(cookiejar.Jar)}})
	if !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), "Jar") {
		t.Errorf("got %v, want the jar refused", err)
	}
}
