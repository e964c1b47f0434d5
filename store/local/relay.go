package local

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/agentdex-project/agentdex/store/pgconnect"
)

// relay lends pg_dump a session that pgx has opened. libpq reads URLs, roots and certificates differently from pgx,
// and this way it reads none. pg_dump never sees the real password, and loses its connection when this process dies.
type relay struct {
	listener net.Listener
	// password admits one client, since other users can reach a loopback port.
	password string
	server   *pgconn.HijackedConn
	work     sync.WaitGroup
}

func newRelay() (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a loopback port for pg_dump: %w", err)
	}
	return &relay{listener: listener, password: rand.Text()}, nil
}

// direct points a libpq program at the relay, and at nothing that the environment names.
func (r *relay) direct(cmd *exec.Cmd) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PG") || strings.HasPrefix(entry, "AGENTDEX_")
	})
	cmd.Env = slices.Concat(env, []string{
		"PGHOST=127.0.0.1", fmt.Sprint("PGPORT=", r.listener.Addr().(*net.TCPAddr).Port),
		"PGUSER=agentdex", "PGDATABASE=agentdex", "PGPASSWORD=" + r.password, "PGSSLMODE=disable", "PGGSSENCMODE=disable",
	})
}

// connect opens the session, and hands it to the first client that has the password.
func (r *relay) connect(ctx context.Context, databaseURL string) error {
	conn, err := pgconnect.Session(ctx, databaseURL)
	if err != nil {
		return err
	}
	if err = conn.PgConn().SyncConn(ctx); err == nil {
		r.server, err = conn.PgConn().Hijack()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("connect to Postgres: %w", err), conn.Close(ctx))
	}
	r.work.Go(r.serve)
	return nil
}

func (r *relay) serve() {
	defer r.listener.Close()
	for {
		caller, err := r.listener.Accept()
		if err != nil {
			return
		}
		if r.signIn(caller) == nil {
			r.work.Go(func() { forward(caller, r.server.Conn) })
			r.work.Go(func() { forward(r.server.Conn, caller) })
			return
		}
		_ = caller.Close()
	}
}

// signIn plays the server's part at the start of a connection.
func (r *relay) signIn(caller net.Conn) error {
	const patience = 5 * time.Second
	const longestMessage = 1024
	if err := caller.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	wire := pgproto3.NewBackend(caller, caller)
	wire.SetMaxBodyLen(longestMessage)
	if _, err := wire.ReceiveStartupMessage(); err != nil {
		return err
	}
	wire.Send(&pgproto3.AuthenticationCleartextPassword{})
	if err := wire.Flush(); err != nil {
		return err
	}
	message, err := wire.Receive()
	if err != nil {
		return err
	}
	answer, ok := message.(*pgproto3.PasswordMessage)
	if !ok || subtle.ConstantTimeCompare([]byte(answer.Password), []byte(r.password)) != 1 {
		return errors.New("wrong password")
	}
	wire.Send(&pgproto3.AuthenticationOk{})
	for name, value := range r.server.ParameterStatuses {
		wire.Send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	wire.Send(&pgproto3.ReadyForQuery{TxStatus: r.server.TxStatus})
	return errors.Join(wire.Flush(), caller.SetDeadline(time.Time{}))
}

// forward passes on the end of a connection too, which pg_dump then reports.
func forward(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

func (r *relay) close() {
	_ = r.listener.Close()
	if r.server != nil {
		_ = r.server.Conn.Close()
	}
	r.work.Wait()
}
