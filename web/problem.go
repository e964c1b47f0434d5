package web

import (
	"net/http"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/internal/fault"
)

var errorTitles = map[fault.Kind]string{
	fault.Internal:    "Something went wrong",
	fault.Invalid:     "That request will not work",
	fault.Forbidden:   "That is not allowed",
	fault.NotFound:    "Nothing here",
	fault.Conflict:    "Things have changed",
	fault.Expired:     "That has expired",
	fault.Refused:     "That was refused",
	fault.TooMany:     "Too many requests",
	fault.Unavailable: "Back shortly",
}

type errorView struct {
	frame
	Status int
	// Back is the page of the form that failed.
	Back string
}

func (s *site) showError(r *request, err error) error {
	problem := gate.Explain(r.ctx(), err)
	status := gate.Status(r.Response().Header(), problem)
	if problem.Kind == fault.Unauthenticated {
		page := s.newSignInView(r.here())
		if r.Request().Method == http.MethodPost || r.Request().Header.Get("Authorization") != "" {
			page.Problem = fault.Errorf(problem.Kind, "you are not signed in, or your token has ended, so nothing was done")
		}
		return s.render(r, status, "signin", page)
	}
	page := &errorView{frame: frame{Title: errorTitles[problem.Kind], Problem: problem}, Status: status}
	if r.Request().PostForm.Has("next") {
		page.Back = r.here()
	}
	return s.render(r, status, "error", page)
}

// showRefused shows a form again, with what was typed and why it was refused.
func (s *site) showRefused(r *request, name string, data view, err error) error {
	problem := gate.Explain(r.ctx(), err)
	data.framed().Problem = problem
	return s.render(r, gate.Status(r.Response().Header(), problem), name, data)
}
