package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/agentdex-project/agentdex/internal/launch"
)

// measureCommands times the command line, one process at a time, from its start to its end.
func (m *reads) measureCommands(ctx context.Context) error {
	r, file := rand.New(rand.NewPCG(m.Seed, 2)), filepath.Join(m.folder, "card.json")
	if err := os.WriteFile(file, m.cards.Card(0, 0), 0o600); err != nil {
		return err
	}
	for _, command := range []struct {
		name string
		args func() []string
	}{
		{"command: search", func() []string { return []string{"search", m.cards.Words(r, 4)} }},
		{"command: show", func() []string { return []string{"show", agentID(r.IntN(m.Agents))} }},
		{"command: check a file", func() []string { return []string{"check", file, "--host", m.cards.Host(0)} }},
		{"command: export every card", func() []string { return []string{"export"} }},
	} {
		if !m.rows.MatchString(command.name) {
			continue
		}
		measured, err := load(ctx, 1, m.Duration/4, func(int) error {
			cmd := launch.Command(m.binary, command.args()...)
			cmd.Env = append(cmd.Env, "AGENTDEX_SERVER="+m.server.URL)
			return cmd.Run()
		})
		if err != nil {
			return fmt.Errorf("%s: %w", command.name, err)
		}
		printRow(command.name, result{p50: measured.p50, p99: measured.p99}, 0, "")
	}
	return nil
}
