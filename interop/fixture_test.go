//go:build interop

// Package interop tests agentdex against the official SDKs and the frameworks, which interop/install installs.
package interop

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/cli"
	"github.com/agentdex-project/agentdex/verify"
)

// The Python environments.
const (
	current = "current"
	legacy  = "legacy"
)

const installHint = "has interop/install been run?"

// must unwraps a step that a test depends on but is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tempFile(t *testing.T, data []byte) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "file.json"), data)
}

func newSigner(alg string) verify.Signer { return verify.Signer{Key: must(verify.GenerateKey(alg))} }

func keyFile(t *testing.T, signer verify.Signer) string {
	return tempFile(t, must(json.Marshal(signer.Key)))
}

// agentdex runs a command, and returns what it wrote to each stream.
func agentdex(t *testing.T, stdin []byte, args ...string) (out []byte, notes string) {
	var stdout, stderr bytes.Buffer
	cli.Main(t.Context(), &cli.Commands{}, args, bytes.NewReader(stdin), &stdout, &stderr)
	return stdout.Bytes(), stderr.String()
}

func python(t *testing.T, environment, program string, args ...string) *exec.Cmd {
	interpreter := must(filepath.Abs(filepath.Join(".venv", environment, "bin", "python")))
	command := exec.CommandContext(t.Context(), interpreter, append([]string{filepath.Join("python", program)}, args...)...)
	// The frameworks keep files in the home folder, and CrewAI wants a key for the model that it never calls.
	command.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=unused"}
	return command
}

// serve runs a server until the test ends, and returns its origin.
func serve(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	command.Stderr = t.Output()
	stdout := must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatalf("%v; %s", err, installHint)
	}
	t.Cleanup(func() { _ = command.Wait() })
	port, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%s gave no port: %v; %s", command, err, installHint)
	}
	return "http://127.0.0.1:" + strings.TrimSpace(port)
}

func outputLines(t *testing.T, command *exec.Cmd) []string {
	t.Helper()
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v; %s", command.Path, err, installHint)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}
