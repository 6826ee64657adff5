//go:build !unix

package pgtest

import (
	"fmt"
	"os/exec"
)

func detach(*exec.Cmd) error {
	return fmt.Errorf("%w (only on Unix do tests start one themselves)", errNotInstalled)
}
