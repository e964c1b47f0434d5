package web

import (
	"net/url"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// noticeLifetime is ample for a browser to follow a redirect.
const noticeLifetime = time.Minute

// notice tells what a form did, on the page that it leads to. Tone is a class of the style sheet.
type notice struct{ Tone, Text string }

// notices holds all that can be told. A cookie names one, so no link can make a page say it.
var notices = map[string]notice{
	"approve": {"good", "Approved."},
	"reject":  {"good", "Rejected. It comes back to the queue only if what you rejected changes."},
	"suspend": {"good", "Suspended. The agent is unlisted until it is restored."},
	"restore": {"good", "Restored."},
	"delete":  {"good", "Deleted, with its history."},
	"delist":  {"good", "Delisted."},
	"relist":  {"good", "The delisting is lifted."},
	"curate":  {"good", "Saved."},
	"move":    {"good", "Moved."},
	"block":   {"good", "Blocked."},
	"unblock": {"good", "Unblocked. Its agents have their earlier statuses again."},

	"created":   {"good", "Submitted. The card was fetched just now."},
	"unchanged": {"good", fetchedJustNow(wire.OutcomeUnchanged)},
	"changed":   {"good", fetchedJustNow(wire.OutcomeChanged)},
	"waits":     {"warn", fetchedJustNow(wire.OutcomeChanged) + " It waits for review."},
	"behind":    {"warn", fetchedJustNow(wire.OutcomeChanged) + " It was not accepted."},
	"refused":   {"bad", fetchedJustNow(wire.OutcomeRefused)},
	"failed":    {"bad", fetchedJustNow(wire.OutcomeFailed)},
}

func fetchedJustNow(outcome wire.Outcome) string {
	return "Tried just now: " + wording.Outcome(outcome) + "."
}

// fetchNotice names the notice of an agent whose card has just been asked for.
func fetchNotice(agent wire.Agent, notes ...wire.Note) string {
	switch outcome := wording.LastOutcome(agent, notes...); {
	case outcome != wire.OutcomeChanged:
		return string(outcome)
	case agent.Waiting != nil:
		return "waits"
	case agent.Behind || agent.Status == wire.Rejected:
		return "behind"
	}
	return "changed"
}

// redirectWithNotice leads to a page of this site, which shows the named notice once.
func (s *site) redirectWithNotice(r *request, address, name string) error {
	if page, err := url.Parse(address); err == nil {
		value := url.Values{"name": {name}, "path": {page.Path}}
		s.setCookie(r, noticeCookie, value.Encode(), time.Now().Add(noticeLifetime))
	}
	return r.redirect(address)
}

// takeNotice returns the notice that was left for this page, if any, and removes it.
func (s *site) takeNotice(r *request) notice {
	value, _ := url.ParseQuery(s.cookie(r, noticeCookie)) // a damaged cookie names no page
	if value.Get("path") != r.Request().URL.Path {
		return notice{}
	}
	s.clearCookie(r, noticeCookie)
	return notices[value.Get("name")]
}
