package local

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
)

// client is pg_dump or pg_restore, found and ready to run.
type client struct {
	installation
	need need
}

func findClient(ctx context.Context, programs finder, n need) (client, error) {
	found, err := programs.find(ctx, n)
	return client{installation: found, need: n}, err
}

func (c client) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(c.bin, c.need.program), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &complaint
	if c.need.prepare != nil {
		c.need.prepare(cmd)
	}
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("%s failed (%w): %s", c.need.program, err, strings.TrimSpace(complaint.String()))
	}
	return nil
}
