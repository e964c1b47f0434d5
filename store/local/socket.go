//go:build unix

package local

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// port only names the socket file: nothing listens on TCP.
	port       = "5432"
	socketName = ".s.PGSQL." + port
	// maxSocketPath is the least among the supported systems.
	maxSocketPath = 103
)

// chooseSocketDir prefers the cluster's own folder, which is private and the same at every start.
func (c *cluster) chooseSocketDir() error {
	if !c.hidden && holdsSocket(c.path()) {
		c.socketDir = c.path()
		return nil
	}
	base := os.TempDir()
	if !holdsSocket(filepath.Join(base, scratchPrefix+"4294967295")) || !c.account.canEnter(base) {
		base = "/tmp"
	}
	folder, err := newScratch(base)
	if err != nil {
		return err
	}
	c.scratch = append(c.scratch, folder)
	c.socketDir = folder.path
	return c.account.own(folder.path)
}

// holdsSocket reports whether a socket in dir has a path that the kernel, Postgres and its clients all take as it is.
func holdsSocket(dir string) bool {
	return filepath.IsAbs(dir) && len(filepath.Join(dir, socketName)) <= maxSocketPath && !strings.ContainsAny(dir, ",\"\r\n")
}

func socketURL(dir string) string {
	// libpq does not read a plus as a space.
	host := strings.ReplaceAll(url.QueryEscape(dir), "+", "%20")
	return "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + port + "&sslmode=disable"
}

func listening(dir string) bool {
	conn, err := net.DialTimeout("unix", filepath.Join(dir, socketName), time.Second)
	return err == nil && conn.Close() == nil
}
