package api_test

import (
	"context"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestFeedGivesAdditionsAndRemovalsThatMeetAFilter(t *testing.T) {
	s := newSite(t)
	wanted, other := s.publish("a.com", "c++"), s.publish("b.com", "c")
	page := decode[wire.ChangePage](s.get("/v1/changes?tag=c++&cursor=").is(200, `"added"`, wanted.ID).lacks(other.ID))
	s.send("DELETE /v1/agents/"+wanted.ID, admin, "").is(204)
	s.get("/v1/changes?tag=c++&cursor="+page.NextCursor).is(200, `"removed"`, wanted.ID).lacks(`"added"`)
	s.get("/v1/changes?limit=1").is(200, `"more":true`)
}

// duringPoll makes a long poll from the end of the feed, and calls action once the server has it.
func duringPoll(t *testing.T, options api.Options, action func(*site)) answer {
	arrived := make(chan struct{}, 1)
	s := serve(t, registrytest.New(t, registry.Config{}), options, func(e *echo.Echo) {
		e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
			return func(c echo.Context) error {
				if c.QueryParam("wait") != "" {
					arrived <- struct{}{}
				}
				return next(c)
			}
		})
	})
	cursor := decode[wire.ChangePage](s.get("/v1/changes?cursor=latest").is(200)).NextCursor
	answered := make(chan answer, 1)
	go func() { answered <- s.get("/v1/changes?wait=60&cursor=" + cursor) }()
	<-arrived
	action(s)
	select {
	case got := <-answered:
		return got
	case <-time.After(45 * time.Second):
		t.Fatal("the poll sat out its wait")
		return answer{}
	}
}

func TestLongPollEndsWithTheNextChange(t *testing.T) {
	var id string
	got := duringPoll(t, api.Options{}, func(s *site) { id = s.publish("acme.com").ID })
	got.is(200, id)
}

func TestLongPollEndsAtShutdown(t *testing.T) {
	draining, drain := context.WithCancel(t.Context())
	duringPoll(t, api.Options{Draining: draining}, func(s *site) {
		s.get("/readyz").is(200)
		drain()
		s.get("/readyz").is(503, "shutting down")
		s.get("/v1/changes").is(200)
	}).is(200, `"changes":[]`, `"nextCursor"`)
}

func TestLongPollEndsEmptyAfterItsWait(t *testing.T) {
	newSite(t).get("/v1/changes?wait=1").is(200, `"changes":[]`, `"nextCursor"`)
}
