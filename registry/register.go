package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
)

// Registration asks for a domain, or one card's URL, to be listed.
type Registration struct {
	URL string `json:"url"`
	// Private is true by default where there are Groups or Credentials.
	Private     *bool        `json:"private,omitempty"`
	Groups      []string     `json:"groups,omitempty"`
	Credentials *Credentials `json:"credentials,omitempty"`
}

// Registered is the result of a registration.
type Registered struct {
	Domain string       `json:"domain"`
	Agents []card.Agent `json:"agents"`
	// Skipped holds the cards of the domain that were not registered, where others were.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Created is set where any agent is new.
	Created bool `json:"-"`
}

// Skipped is a card that was not registered, and why.
type Skipped struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// application is one card URL on its way into the registry.
type application struct {
	caller Caller
	target card.Target
	// listAtOnce skips review, and unlimited the quota.
	listAtOnce, unlimited bool
	privateNetwork        bool

	// restricts is set where the request names a visibility or credentials.
	restricts   bool
	private     bool
	groups      []string
	credentials []byte

	// catalog is the origin that names the card, and queries are what it says of it.
	catalog string
	queries []string
	// inline is the fetch of a card that came inside its catalogue.
	inline *observation
}

func (a application) identity() string {
	if fragment := a.target.URL.EscapedFragment(); fragment != "" {
		return a.target.Identity() + "#" + fragment
	}
	return a.target.Identity()
}

// Register fetches a domain's cards, or the one at a URL, and lists them or queues them for review.
// For a card that is known it is a refresh.
func (r *Registry) Register(ctx context.Context, caller Caller, request Registration) (Registered, error) {
	app, err := r.application(caller, request)
	if err != nil {
		return Registered{}, err
	}
	if app.credentials != nil {
		if err := r.checkKey(ctx); err != nil {
			return Registered{}, err
		}
	}
	result := Registered{Domain: app.target.Host, Agents: []card.Agent{}}
	own, err := r.admit(ctx, app)
	if err == nil {
		result.add(r.view(caller, own.record), own.created)
	}
	if !app.target.IsDomain || app.restricts || !own.hostAnswered || err == nil && own.record.Private {
		return result, err
	}
	if failed := r.registerCatalog(ctx, app, &result); failed != nil {
		return Registered{}, failed
	}
	if err != nil && len(result.Agents) == 0 {
		return Registered{}, withSkipped(err, result.Skipped)
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok && own.hadCard {
		result.Skipped = append(result.Skipped, Skipped{URL: app.target.URL.String(), Reason: refusal.Message})
	}
	return result, nil
}

func (result *Registered) add(agent card.Agent, created bool) {
	result.Created = result.Created || created
	if i := slices.IndexFunc(result.Agents, func(a card.Agent) bool { return a.ID == agent.ID }); i >= 0 {
		result.Agents[i] = agent
	} else {
		result.Agents = append(result.Agents, agent)
	}
}

// withSkipped tells a publisher whose catalogue gave no agent why that was.
func withSkipped(err error, skipped []Skipped) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || len(skipped) == 0 {
		return err
	}
	explained := *refusal
	explained.Message += " The domain's catalogue gave no agent either: " + skipped[0].Reason
	return &explained
}

func (r *Registry) application(caller Caller, request Registration) (application, error) {
	target, err := card.ParseTarget(request.URL)
	// Only the owner's token lifts a delisting, so a private registry takes it for its own domain.
	if closed := r.admitRegistrant(caller); closed != nil && (err != nil || caller.Domain != target.Host) {
		return application{}, closed
	}
	if err != nil {
		return application{}, &fault.Error{Kind: fault.Refused, Message: err.Error()}
	}
	app := application{
		caller: caller, target: target, listAtOnce: caller.Role >= Curator, unlimited: caller.Role >= Curator,
		privateNetwork: caller.usesPrivateNetwork(), groups: request.Groups,
	}
	if app.private, err = isPrivate(request.Private, request.Groups, request.Credentials != nil); err != nil {
		return application{}, err
	}
	if app.restricts = app.private || request.Credentials != nil; !app.restricts {
		return app, nil
	}
	if err := caller.need(Publisher); err != nil {
		return application{}, err
	}
	for _, group := range app.groups {
		if caller.Role < Curator && !slices.Contains(caller.Groups, group) {
			return application{}, fault.Errorf(fault.Forbidden, "%s is not in the group %q, so cannot list an agent for it", caller.Subject, group)
		}
	}
	if request.Credentials != nil {
		app.credentials, err = r.seal(request.Credentials, target.URL)
	}
	return app, err
}

// admitRegistrant keeps a private registry's readers from writing to it.
func (r *Registry) admitRegistrant(caller Caller) error {
	if r.config.Private {
		return caller.need(Publisher)
	}
	return nil
}

// isPrivate settles a visibility. Where it is left open, groups and credentials imply that it is private.
func isPrivate(stated *bool, groups []string, protected bool) (bool, error) {
	if stated != nil && !*stated && len(groups) > 0 {
		return false, fault.Errorf(fault.Invalid, "an agent with groups is private: leave out the groups, or private: false")
	}
	private := len(groups) > 0 || protected
	if stated != nil {
		private = *stated
	}
	return private, validate.Names("group", groups)
}
