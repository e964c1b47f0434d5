// Package ard serves the registry through Agentic Resource Discovery v0.91: its search API under /ard,
// and the well-known manifests that announce it.
package ard

import (
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
)

// Options configure the adapter.
type Options struct {
	Registry  *registry.Registry
	Gate      *gate.Gate
	PublicURL *url.URL
	// Referrals are the ARD base URLs of other registries.
	Referrals []string
}

type server struct {
	Options
	// source is the base URL of this API.
	source    string
	own       []entry
	referrals []entry
}

// Mount adds /ard/*, /.well-known/ard.json and /.well-known/ai-catalog.json.
func Mount(e *echo.Echo, o Options) error {
	s := &server{Options: o, source: o.PublicURL.JoinPath("ard").String(), own: ownEntries(o.PublicURL), referrals: []entry{}}
	for _, address := range o.Referrals {
		referral, err := referralTo(address)
		if err != nil {
			return err
		}
		s.referrals = append(s.referrals, referral)
	}
	e.Any("/ard/search", s.operation(http.MethodPost, s.search), httpmsg.AnyOrigin)
	e.Any("/ard/explore", s.operation(http.MethodPost, s.explore), httpmsg.AnyOrigin)
	e.Any("/ard/agents", s.operation(http.MethodGet, s.list), httpmsg.AnyOrigin)
	e.Any("/ard/agents/*", s.operation(http.MethodGet, s.retrieve), httpmsg.AnyOrigin)
	e.Any("/.well-known/ard.json", s.operation(http.MethodGet, s.manifest), httpmsg.AnyOrigin)
	e.Any("/.well-known/ai-catalog.json", s.operation(http.MethodGet, s.manifest), httpmsg.AnyOrigin)
	e.Any("/ard", unknownOperation, httpmsg.AnyOrigin)
	e.Any("/ard/*", unknownOperation, httpmsg.AnyOrigin)
	return nil
}

// operation lets a request in, and gives any error ARD's shape.
func (s *server) operation(method string, handle func(echo.Context, auth.Caller) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().Method != method {
			c.Response().Header().Set("Allow", method)
			return c.JSON(http.StatusMethodNotAllowed, failure{errorCodes[fault.Invalid], "this operation takes " + method})
		}
		caller, err := s.Gate.Enter(c.Request(), gate.Read)
		if err == nil {
			err = handle(c, caller)
		}
		if err != nil && !c.Response().Committed {
			return fail(c, err)
		}
		return err
	}
}

func unknownOperation(c echo.Context) error {
	return fail(c, fault.Errorf(fault.NotFound, "ARD has POST /ard/search, POST /ard/explore, GET /ard/agents and GET /ard/agents/{identifier}"))
}

type failure struct {
	ErrorCode string `json:"errorCode"`
	Message   string `json:"message"`
}

// errorCodes names the failures that a caller can mend. The rest are told apart by their HTTP status.
var errorCodes = map[fault.Kind]string{
	fault.Invalid:         "INVALID_ARGUMENT",
	fault.Unauthenticated: "UNAUTHENTICATED",
	fault.Forbidden:       "PERMISSION_DENIED",
	fault.NotFound:        "NOT_FOUND",
	fault.TooMany:         "RATE_LIMIT_EXCEEDED",
}

func fail(c echo.Context, err error) error {
	explained := gate.Explain(c.Request().Context(), err)
	code, known := errorCodes[explained.Kind]
	if !known {
		code = "INTERNAL_ERROR"
	}
	return c.JSON(gate.Status(c.Response().Header(), explained), failure{code, explained.Message})
}

// Map keys are sorted so that equal answers have equal ETags. Names come from Go types, so none repeats.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// answer sends the result of a POST.
func answer[T any](c echo.Context, result *T) error {
	httpmsg.NoStore(c.Response().Header())
	body, err := json.Marshal(result, encoding)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, body)
}

// answerCacheable sends the result of a GET with a validator. Only an anonymous caller's may be shared.
func answerCacheable[T any](c echo.Context, caller auth.Caller, result *T) error {
	body, err := json.Marshal(result, encoding)
	if err != nil {
		return err
	}
	httpmsg.Revalidate(c.Response().Header(), caller.Authenticated())
	return httpmsg.Send(c, body)
}
