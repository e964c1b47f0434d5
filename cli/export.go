package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

const exportSuffix = ".agent-card.json"

// exportName matches the files of an export, and none that a person would have named.
var exportName = regexp.MustCompile(`^[a-z0-9]{20}` + regexp.QuoteMeta(exportSuffix) + `$`)

type exportCommand struct {
	Out         string `short:"o" xor:"destination" env:"AGENTDEX_EXPORT_OUT" placeholder:"FILE" help:"Write JSON Lines to this file, not to standard output."`
	Dir         string `xor:"destination" env:"AGENTDEX_EXPORT_DIR" placeholder:"FOLDER" help:"Write each card, byte for byte, as ID.agent-card.json. It replaces an earlier export there."`
	filterFlags `group:"filters"`
	registryFlags

	exported int
}

func (c *exportCommand) Run(ctx context.Context, s *session) (err error) {
	writeLines := func(w io.Writer) error {
		lines := terminal.New(w)
		return c.eachCard(ctx, s, func(_ string, body []byte) error { return lines.JSONLine(body) })
	}
	switch {
	case c.Dir != "":
		err = c.writeFolder(ctx, s)
	case c.Out == "" || c.Out == standardStream:
		err = writeLines(s.Out)
	default:
		err = replaceFile(c.Out, writeLines)
	}
	if err == nil {
		s.notes.Linef("Exported %s.", wording.Count(c.exported, "card"))
	}
	return err
}

// eachCard gives write the matching cards in order of registration.
func (c *exportCommand) eachCard(ctx context.Context, s *session, write func(id string, body []byte) error) error {
	params := client.ListCardsParams{Limit: new(wire.MaxLimit)}
	for {
		var page wire.CardList
		if err := client.Read(s.ListCards(ctx, &params, c.addFilter)).Decode(&page); err != nil {
			return err
		}
		for _, listed := range page.Cards {
			if err := write(listed.ID, listed.Body); err != nil {
				return err
			}
			c.exported++
		}
		if params.Cursor = optional(page.NextCursor); params.Cursor == nil {
			return nil
		}
	}
}

// writeFolder changes the folder only once every card has arrived. The cards wait inside it,
// not beside it, since it may be a mount point.
func (c *exportCommand) writeFolder(ctx context.Context, s *session) (err error) {
	if _, statErr := os.Stat(c.Dir); errors.Is(statErr, fs.ErrNotExist) {
		defer func() {
			if err != nil {
				_ = os.Remove(c.Dir)
			}
		}()
	}
	draft := draftIn(c.Dir)
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	fresh := map[string]bool{}
	err = c.eachCard(ctx, s, func(id string, body []byte) error {
		name := id + exportSuffix
		if !exportName.MatchString(name) {
			return fmt.Errorf("the registry gave the id %q, which is not fit for a file's name", id)
		}
		fresh[name] = true
		return os.WriteFile(filepath.Join(draft, name), body, 0o644)
	})
	if err != nil {
		return err
	}
	for name := range fresh {
		if err := os.Rename(filepath.Join(draft, name), filepath.Join(c.Dir, name)); err != nil {
			return err
		}
	}
	return c.removeStale(s, fresh)
}

func (c *exportCommand) removeStale(s *session, fresh map[string]bool) error {
	entries, err := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if name := entry.Name(); exportName.MatchString(name) && !fresh[name] {
			if err := os.Remove(filepath.Join(c.Dir, name)); err != nil {
				return err
			}
			s.notes.Linef("Removed %s, which no longer matches.", name)
		}
	}
	return err
}
