package registrytest

import (
	"bytes"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/expect"
)

// DB returns a connection of the test's own to the database.
func (f *Fixture) DB() *pgx.Conn {
	if f.conn == nil {
		f.conn = expect.Must(pgx.Connect(f.t.Context(), f.DatabaseURL))
		f.t.Cleanup(func() { f.conn.Close(f.t.Context()) })
	}
	return f.conn
}

// Exec runs a statement on the database.
func (f *Fixture) Exec(sql string, args ...any) {
	f.t.Helper()
	expect.OK(f.t, expect.ErrOf(f.DB().Exec(f.t.Context(), sql, args...)))
}

// Count counts the rows of a table, which may be followed by a WHERE clause.
func (f *Fixture) Count(from string) (n int) {
	f.t.Helper()
	expect.OK(f.t, f.DB().QueryRow(f.t.Context(), `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

// KeptNowhere demands that neither the log nor any table holds a text, plainly or as bytes.
func (f *Fixture) KeptNowhere(text string) {
	f.t.Helper()
	rows, _ := f.DB().Query(f.t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)
	for _, table := range expect.Must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		var found bool
		expect.OK(f.t, f.DB().QueryRow(f.t.Context(), `SELECT EXISTS (SELECT FROM `+table+` t
			WHERE strpos(t::text, $1) > 0 OR strpos(t::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)`, text).Scan(&found))
		expect.Same(f.t, "the secret is in "+table, found, false)
	}
	expect.Same(f.t, "the secret is in the log", f.Logged(text), false)
}

// Actions returns the audit log about a subject, oldest first, as "action by actor: reason".
func (f *Fixture) Actions(subject string) (actions []string) {
	for _, e := range slices.Backward(expect.Must(f.Audit(f.t.Context(), f.Admin, subject, cursor.Page{})).Entries) {
		actions = append(actions, strings.TrimSuffix(e.Action+" by "+e.Actor+": "+e.Reason, ": "))
	}
	return actions
}

// Logged reports whether the log has a text. It needs settings that name no log of their own.
func (f *Fixture) Logged(text string) bool {
	f.log.mu.Lock()
	defer f.log.mu.Unlock()
	return strings.Contains(f.log.text.String(), text)
}

type logCopy struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logCopy) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (f *Fixture) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(io.MultiWriter(f.log, f.t.Output()), &slog.HandlerOptions{Level: slog.LevelDebug}))
}
