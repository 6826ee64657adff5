package pgtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// supervisor is a shell script that runs a server until its input ends, which happens however the test binary ends.
type supervisor struct {
	script *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

// startSupervisor runs a script with one more variable in its environment.
func startSupervisor(script, variable string, args ...string) (*supervisor, error) {
	cmd := exec.CommandContext(context.Background(), "/bin/sh", append([]string{"-c", script, "pgtest"}, args...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TMPDIR=" + os.TempDir(), variable}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(detach(cmd), inputErr, outputErr); err != nil {
		return nil, err
	}
	return &supervisor{cmd, input, bufio.NewReader(output)}, cmd.Start()
}

// await reads the output up to a mark, and returns the rest of that line.
func (s *supervisor) await(mark string) (string, error) {
	var log strings.Builder
	for {
		line, err := s.output.ReadString('\n')
		if _, rest, found := strings.Cut(line, mark); found {
			return strings.TrimSpace(rest), nil
		}
		log.WriteString(line)
		if err != nil || line == "it has ended\n" {
			return "", fmt.Errorf("the server did not start:\n%s", &log)
		}
	}
}

func (s *supervisor) stop() error { return errors.Join(s.input.Close(), s.script.Wait()) }
