package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// database is what Postgres's client programs need to know of a server.
type database struct {
	// publicURL has no secret in it, since other users can read a command line.
	publicURL string
	password  string
	major     int
	hasTables bool
}

func inspect(ctx context.Context, databaseURL string) (database, error) {
	db, err := splitURL(databaseURL)
	if err != nil {
		return db, err
	}
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return db, fmt.Errorf("--database-url: %w", err)
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return db, fmt.Errorf("cannot reach the database: %w", err)
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000,
		       EXISTS (SELECT FROM pg_tables WHERE schemaname !~ '^pg_' AND schemaname <> 'information_schema')`,
	).Scan(&db.major, &db.hasTables)
	if err != nil {
		return db, fmt.Errorf("inspect the database: %w", err)
	}
	return db, nil
}

// splitURL takes the password out of a URL, and drops the parameters that pgx reads and libpq would refuse.
func splitURL(databaseURL string) (database, error) {
	u, err := url.Parse(databaseURL)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return database{}, errors.New("--database-url must look like postgres://user:password@host/database, with special characters percent-encoded")
	}
	if u.Query().Has("sslpassword") {
		return database{}, errors.New("sslpassword would show on a command line. Put it in a connection service file, and name that with service=")
	}
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return database{}, fmt.Errorf("--database-url: %w", err)
	}
	parameters := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		name, _ := url.PathUnescape(escaped)
		_, unknownToLibpq := config.RuntimeParams[name]
		return name == "" || name == "password" || unknownToLibpq && name != "options"
	})
	public := "postgres://"
	if name := u.User.Username(); name != "" {
		public += url.User(name).String() + "@"
	}
	public += strings.TrimPrefix((&url.URL{Host: u.Host}).String(), "//") + u.EscapedPath()
	if len(parameters) > 0 {
		public += "?" + strings.Join(parameters, "&")
	}
	return database{publicURL: public, password: config.Password}, nil
}

// run runs pg_dump or pg_restore, in the server's own version where that is installed. Owners and grants are left
// out, so that a backup moves between servers whose roles differ.
func (db database) run(ctx context.Context, program string, stdin io.Reader, stdout io.Writer, option string) error {
	programs, err := systemFinder(slog.Default()).find(ctx, need{program: program, major: db.major, orNewer: true})
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(programs.bin, program),
		option, "--no-owner", "--no-privileges", "--no-password", "--dbname="+db.publicURL)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &complaint
	if db.password != "" {
		cmd.Env = append(os.Environ(), "PGPASSWORD="+db.password)
	}
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%s failed (%w): %s", program, err, strings.TrimSpace(complaint.String()))
	}
	return errors.Join(err, programs.close())
}
