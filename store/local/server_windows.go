package local

import (
	"context"
	"errors"
	"log/slog"
)

var errWindows = errors.New("the embedded Postgres does not run on Windows. " +
	"Install Postgres 15 or later and name it with --database-url, as in postgres://user@localhost/agentdex")

// Server is never made on Windows.
type Server struct{}

// Start refuses, and says to use --database-url.
func Start(context.Context, Options) (*Server, error) { return nil, errWindows }

// Temporary refuses, as Start does.
func Temporary(context.Context, *slog.Logger) (*Server, error) { return nil, errWindows }

// Running finds no server.
func Running(string) (url string, ok bool) { return "", false }

// URL is empty.
func (*Server) URL() string { return "" }

// PID is zero.
func (*Server) PID() int { return 0 }

// Stop has nothing to stop.
func (*Server) Stop() error { return nil }
