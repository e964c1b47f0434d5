//go:build unix

package local

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Server is a running Postgres. It is started again if it dies, and ends when this process does.
type Server struct {
	cluster *cluster
	current atomic.Pointer[process]
	stop    func() error
}

// Start creates the database if need be, and returns once it accepts connections.
// The context limits the start only, so that the server outlasts a caller that is draining.
func Start(ctx context.Context, opts Options) (*Server, error) {
	return start(ctx, opts, nil)
}

// Temporary starts an ephemeral server in a folder of its own, which is removed however this process ends.
func Temporary(ctx context.Context, log *slog.Logger) (*Server, error) {
	folder, err := newScratch(os.TempDir())
	if err != nil {
		return nil, err
	}
	return start(ctx, Options{DataDir: folder.path, Ephemeral: true, Log: log}, []*scratch{folder})
}

func start(ctx context.Context, opts Options, folders []*scratch) (*Server, error) {
	c := &cluster{ephemeral: opts.Ephemeral, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), scratch: folders}
	if err := c.open(ctx, opts.DataDir); err != nil {
		return nil, errors.Join(err, c.close())
	}
	postmaster, err := c.launch(ctx)
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	s := &Server{cluster: c}
	s.current.Store(postmaster)

	supervising, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var supervisor sync.WaitGroup
	supervisor.Go(func() { s.supervise(supervising) })
	s.stop = sync.OnceValue(func() error {
		cancel()
		supervisor.Wait()
		return errors.Join(s.current.Load().stop(), c.close())
	})
	return s, nil
}

// URL names the database in a form that pgx and libpq both read. It stays the same when Postgres is restarted.
func (s *Server) URL() string { return socketURL(s.cluster.socketDir) }

// PID returns the process id of the latest postmaster.
func (s *Server) PID() int { return s.current.Load().cmd.Process.Pid }

// Stop disconnects clients, shuts Postgres down and frees the data folder. It may be called more than once.
func (s *Server) Stop() error { return s.stop() }

// supervise replaces a postmaster that has died, until ctx ends.
func (s *Server) supervise(ctx context.Context) {
	const firstPause, longestPause = 100 * time.Millisecond, 10 * time.Second
	for {
		dead := s.current.Load()
		select {
		case <-ctx.Done():
			return
		case <-dead.done:
		}
		err := dead.failure()
		for pause := firstPause; err != nil; pause = min(2*pause, longestPause) {
			s.cluster.log.Error("the embedded Postgres is down; starting it again", "error", err)
			if sleep(ctx, pause) != nil {
				return
			}
			var next *process
			next, err = s.cluster.launch(ctx)
			if err == nil {
				s.current.Store(next)
			} else if ctx.Err() != nil {
				return
			}
		}
		s.cluster.log.Info("the embedded Postgres is running again")
	}
}

// Running returns the URL of the server that another process runs in dataDir, if there is one.
func Running(dataDir string) (url string, ok bool) {
	status := readPIDFile(filepath.Join(dataDir, clusterFolder))
	if !status.ready || !listening(status.socketDir) {
		return "", false
	}
	return socketURL(status.socketDir), true
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
