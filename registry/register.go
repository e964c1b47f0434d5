package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
)

// application is one card URL on its way into the registry.
type application struct {
	caller auth.Caller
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
func (r *Registry) Register(ctx context.Context, caller auth.Caller, request wire.Registration) (wire.Registered, error) {
	app, err := r.application(caller, request)
	if err != nil {
		return wire.Registered{}, err
	}
	if app.credentials != nil {
		if err := r.Secrets.CheckKey(ctx); err != nil {
			return wire.Registered{}, err
		}
	}
	result := wire.Registered{Domain: app.target.Host, Agents: []wire.Agent{}}
	own, err := r.admit(ctx, app)
	if err == nil {
		addAgent(&result, r.view(caller, own.record), own.created)
	}
	if !app.target.IsDomain || app.restricts || !own.hostAnswered || err == nil && own.record.Private {
		return result, err
	}
	if failed := r.registerCatalog(ctx, app, &result); failed != nil {
		return wire.Registered{}, failed
	}
	if err != nil && len(result.Agents) == 0 {
		return wire.Registered{}, withSkipped(err, result.Skipped)
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok && own.hadCard {
		result.Skipped = append(result.Skipped, wire.Skipped{URL: app.target.URL.String(), Reason: refusal.Message})
	}
	return result, nil
}

func addAgent(result *wire.Registered, agent wire.Agent, created bool) {
	result.Created = result.Created || created
	if i := slices.IndexFunc(result.Agents, func(a wire.Agent) bool { return a.ID == agent.ID }); i >= 0 {
		result.Agents[i] = agent
	} else {
		result.Agents = append(result.Agents, agent)
	}
}

// withSkipped tells a publisher whose catalogue gave no agent why that was.
func withSkipped(err error, skipped []wire.Skipped) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || len(skipped) == 0 {
		return err
	}
	explained := *refusal
	explained.Message += " The domain's catalogue gave no agent either: " + skipped[0].Reason
	return &explained
}

func (r *Registry) application(caller auth.Caller, request wire.Registration) (application, error) {
	target, err := card.ParseTarget(request.URL)
	// Only the owner's token lifts a delisting, so a private registry takes it for its own domain.
	if closed := r.admitRegistrant(caller); closed != nil && (err != nil || caller.Domain != target.Host) {
		return application{}, closed
	}
	if err != nil {
		return application{}, &fault.Error{Kind: fault.Refused, Message: err.Error()}
	}
	app := application{
		caller: caller, target: target, listAtOnce: caller.Role >= auth.Curator, unlimited: caller.Role >= auth.Curator,
		privateNetwork: caller.UsesPrivateNetwork(), groups: request.Groups,
	}
	if app.private, err = isPrivate(request.Private, request.Groups, request.Credentials != nil); err != nil {
		return application{}, err
	}
	if app.restricts = app.private || request.Credentials != nil; !app.restricts {
		return app, nil
	}
	if err := caller.Need(auth.Publisher); err != nil {
		return application{}, err
	}
	for _, group := range app.groups {
		if caller.Role < auth.Curator && !slices.Contains(caller.Groups, group) {
			return application{}, fault.Errorf(fault.Forbidden, "%s is not in the group %q, so cannot list an agent for it", caller.Subject, group)
		}
	}
	if request.Credentials != nil {
		app.credentials, err = r.Secrets.SealCredentials(request.Credentials, target.URL)
	}
	return app, err
}

// admitRegistrant keeps a private registry's readers from writing to it.
func (r *Registry) admitRegistrant(caller auth.Caller) error {
	if r.config.Private {
		return caller.Need(auth.Publisher)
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
