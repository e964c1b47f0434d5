package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// request is a GET, or a POST where it has a body.
type request struct {
	url, body string
	asAdmin   bool
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}}

// send makes the request, copies the answer to w, and fails unless it is a success.
func (r request) send(w io.Writer) error {
	outgoing, err := http.NewRequest(http.MethodGet, r.url, nil)
	if r.body != "" {
		outgoing, err = http.NewRequest(http.MethodPost, r.url, strings.NewReader(r.body))
	}
	if err != nil {
		return err
	}
	if r.body != "" {
		outgoing.Header.Set("Content-Type", "application/json")
		outgoing.Header.Set("Accept", "application/json, text/event-stream")
		outgoing.Header.Set("A2A-Version", "1.0")
	}
	if r.asAdmin {
		outgoing.Header.Set("Authorization", "Bearer "+adminToken)
	}
	response, err := client.Do(outgoing)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		detail, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return fmt.Errorf("%s answered %s: %s", r.url, response.Status, detail)
	}
	_, err = io.Copy(w, response.Body)
	return err
}

// result is how a row went.
type result struct {
	perSecond float64
	p50, p99  time.Duration
	latencies []time.Duration
	elapsed   time.Duration
}

func summarise(latencies []time.Duration, elapsed time.Duration) result {
	if len(latencies) == 0 {
		return result{}
	}
	slices.Sort(latencies)
	return result{float64(len(latencies)) / elapsed.Seconds(), latencies[len(latencies)/2], latencies[len(latencies)*99/100], latencies, elapsed}
}

// errExhausted ends a load early, with no failure.
var errExhausted = errors.New("there is nothing left to request")

// load calls do with 0, 1, 2 and so on, from each client as fast as it returns.
func load(ctx context.Context, clients int, duration time.Duration, do func(n int) error) (result, error) {
	var next atomic.Int64
	start, latencies := time.Now(), make([][]time.Duration, clients)
	group, running := errgroup.WithContext(ctx)
	for c := range clients {
		group.Go(func() error {
			for began := time.Now(); began.Sub(start) < duration && running.Err() == nil; began = time.Now() {
				if err := do(int(next.Add(1) - 1)); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(began))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil && !errors.Is(err, errExhausted) {
		return result{}, err
	}
	return summarise(slices.Concat(latencies...), time.Since(start)), nil
}

// rounds is how many turns each side of a comparison takes. A machine's speed drifts, and taking turns spreads that over both.
const rounds = 8

// replay sends each list of requests round and round for the duration of a row, the lists taking turns, after one turn to warm up.
func (b *bench) replay(ctx context.Context, lists ...[]request) ([]result, error) {
	results := make([]result, len(lists))
	for round := range rounds + 1 {
		for i, requests := range lists {
			sent := len(results[i].latencies) + round
			turn, err := load(ctx, b.Clients, b.Duration/rounds, func(n int) error { return requests[(sent+n)%len(requests)].send(io.Discard) })
			if err != nil {
				return nil, err
			}
			if round > 0 {
				results[i] = summarise(append(results[i].latencies, turn.latencies...), results[i].elapsed+turn.elapsed)
			}
		}
	}
	return results, nil
}
