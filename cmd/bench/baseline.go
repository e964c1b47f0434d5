package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
)

const floorBytes = 14 << 10

// fullTextSchema is what a registry would build that left ranking to Postgres.
var fullTextSchema = []string{
	`CREATE TABLE IF NOT EXISTS bench_full_text AS SELECT agent,
		setweight(to_tsvector('english', text ->> 'name'), 'A') || setweight(to_tsvector('english', coalesce(text -> 'tags', '[]')), 'B') ||
		setweight(to_tsvector('english', coalesce(text ->> 'description', '')), 'C') || to_tsvector('english', coalesce(text -> 'skills', '[]')) AS words
		FROM listings`,
	`CREATE INDEX IF NOT EXISTS bench_full_text_words ON bench_full_text USING gin (words)`,
	`VACUUM ANALYZE bench_full_text`,
}

// fullTextQuery does what /v1/search does: any word matches, the best 20 come back, and the total is exact.
const fullTextQuery = `SELECT coalesce(max(total), 0), string_agg(summary, ',' ORDER BY rank DESC) FROM (
		SELECT agent, ts_rank(words, query) AS rank, count(*) OVER () AS total
		FROM bench_full_text, websearch_to_tsquery('english', $1) query WHERE words @@ query ORDER BY rank DESC LIMIT 20
	) best JOIN listings USING (agent)`

// serveBaselines serves /floor and /full-text on echo, prints its address, and ends with its standard input.
func serveBaselines(ctx context.Context, databaseURL string) error {
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	router, fixed := echo.New(), bytes.Repeat([]byte("x"), floorBytes)
	router.GET("/floor", func(c echo.Context) error {
		c.Response().Header().Set("Content-Length", fmt.Sprint(floorBytes))
		return c.JSONBlob(http.StatusOK, fixed)
	})
	router.GET("/full-text", func(c echo.Context) error {
		var (
			total  int
			agents []byte
		)
		anyWord := strings.Join(strings.Fields(c.QueryParam("q")), " or ")
		if err := pool.QueryRow(c.Request().Context(), fullTextQuery, anyWord).Scan(&total, &agents); err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, fmt.Appendf(nil, `{"agents":[%s],"total":%d}`, agents, total))
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	go func() { _ = http.Serve(listener, router) }()
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// startBaselines runs serveBaselines in another process, as agentdex runs in one.
func (b *bench) startBaselines() (url string, stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	cmd := exec.Command(self, "--baseline", b.databaseURL)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return "", nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	url, err = bufio.NewReader(output).ReadString('\n')
	return strings.TrimSpace(url), func() { input.Close(); _ = cmd.Wait() }, err
}
