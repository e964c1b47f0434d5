// Package launch builds agentdex and runs it as a process of its own, for tests and benchmarks.
package launch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/agentdex-project/agentdex/internal/simhost"
)

// Build compiles agentdex into a folder, and returns the binary's path. It must be called from inside the module.
func Build(ctx context.Context, folder string) (string, error) {
	binary := filepath.Join(folder, "agentdex")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/agentdex-project/agentdex/cmd/agentdex").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build agentdex: %w\n%s", err, output)
	}
	return binary, nil
}

// Command prepares the binary to run in its own folder, and apart from the caller's AGENTDEX_* variables.
func Command(binary string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = filepath.Dir(binary)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "AGENTDEX_") })
	return cmd
}

// NetworkFlags returns the flags that send every request to a simulated network. It writes the network's CA into folder.
func NetworkFlags(network *simhost.Network, folder string) ([]string, error) {
	caFile := filepath.Join(folder, "ca.pem")
	return []string{"--egress-proxy", network.ProxyURL().String(), "--ca-file", caFile}, os.WriteFile(caFile, network.CAPEM(), 0o644)
}

// Server is a running `agentdex serve`.
type Server struct {
	URL string
	// AdminToken is the one that it printed, if any.
	AdminToken string
	Process    *os.Process

	cmd *exec.Cmd
}

// Serve starts the registry on a free port, unless args name one, and returns once it listens. Its log goes to log.
func Serve(binary string, log io.Writer, args ...string) (*Server, error) {
	cmd := Command(binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Stderr, cmd.WaitDelay = log, time.Second
	banner, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	server := &Server{Process: cmd.Process, cmd: cmd}
	for lines := bufio.NewScanner(banner); lines.Scan(); {
		label, value, _ := strings.Cut(lines.Text(), ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(label) {
		case "Admin token":
			server.AdminToken = value
		case "Listening":
			server.URL = "http://" + value
			return server, nil
		}
	}
	return nil, fmt.Errorf("agentdex ended before it listened: %w", cmd.Wait())
}

// WaitReady returns once /readyz answers 200.
func (s *Server) WaitReady(ctx context.Context) error {
	for {
		if response, err := http.Get(s.URL + "/readyz"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for /readyz: %w", ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop sends SIGTERM, and returns how the process ended.
func (s *Server) Stop() error {
	if err := s.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return s.cmd.Wait()
}

// Kill ends the process with no warning. It does nothing to one that has ended.
func (s *Server) Kill() {
	if s.Process.Kill() == nil {
		_ = s.cmd.Wait() // it reports the kill
	}
}
