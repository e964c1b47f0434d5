package web

import (
	"net/http"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/registry"
)

var errorTitles = map[registry.Kind]string{
	registry.Internal:    "Something went wrong",
	registry.Invalid:     "That request will not work",
	registry.Forbidden:   "That is not allowed",
	registry.NotFound:    "Nothing here",
	registry.Conflict:    "Things have changed",
	registry.Expired:     "That has expired",
	registry.Refused:     "That was refused",
	registry.TooMany:     "Too many requests",
	registry.Unavailable: "Back shortly",
}

type errorView struct {
	frame
	Status int
	// Back is the page of the form that failed.
	Back string
}

func (s *site) showError(v *visit, err error) error {
	problem := gate.Explain(v.ctx(), err)
	if problem.Kind == registry.Unauthenticated {
		page := s.newSignInView(v.here())
		if v.Request().Method == http.MethodPost || v.Request().Header.Get("Authorization") != "" {
			page.Problem = registry.Errorf(problem.Kind, "you are not signed in, or your token has ended, so nothing was done")
		}
		return s.render(v, gate.Status(v.Response().Header(), problem), "signin", page)
	}
	page := &errorView{frame: frame{Title: errorTitles[problem.Kind], Problem: problem}, Status: gate.Status(v.Response().Header(), problem)}
	if v.Request().PostForm.Has("next") {
		page.Back = v.here()
	}
	return s.render(v, page.Status, "error", page)
}

// showRefused shows a form again, with what was typed and why it was refused.
func (s *site) showRefused(v *visit, name string, data view, err error) error {
	problem := gate.Explain(v.ctx(), err)
	data.framed().Problem = problem
	return s.render(v, gate.Status(v.Response().Header(), problem), name, data)
}

func invalid(err error) error { return registry.Errorf(registry.Invalid, "%v", err) }
