package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
)

const modelLives, modelSteps = 1000, 100

// walk takes an agent through random steps, and keeps its own account of what curators have refused.
type walk struct {
	*life
	t      *testing.T
	random *rand.Rand
	steps  []string
	// drafts are the cards served so far, by hash, and served is the latest.
	drafts map[string]draft
	served draft
	entry  *agent.Entry

	suspended, everRejected bool
	refusedSites            map[string]bool
	// transitions holds every "from to" of statuses.
	transitions map[string]bool
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (w *walk) demand(holds bool, invariant string) {
	if !holds {
		w.t.Fatalf("%s. It is %s under %+v, after:\n%s", invariant, w.state(), w.policy, strings.Join(w.steps[max(len(w.steps)-15, 0):], "\n"))
	}
}

func (w *walk) remember(d draft) draft {
	d.extra = fmt.Sprintf(`"lastUpdated": "2026-01-0%dT00:00:00Z"`, 1+w.random.IntN(2))
	w.drafts[d.version().SHA256] = d
	w.served = d
	return d
}

func (w *walk) randomDraft() draft {
	return w.remember(draft{
		name: pick(w.random, "", "", "two"), endpoints: pick(w.random, "", "", "", "parked.test", "b.parked.test", "cloud.test", "parked.test cloud.test"),
		open: w.random.IntN(6) == 0, signed: w.random.IntN(5) > 0, broken: w.random.IntN(12) == 0, swapped: w.random.IntN(2) == 0,
	})
}

func (w *walk) actor() agent.Actor {
	return pick(w.random, anonymous, neighbour, publisher, owner, owner, owner, curator, curator, colleague)
}

func (d draft) sites() (sites []string) {
	for endpoint := range strings.FieldsSeq(d.endpoints) {
		sites = append(sites, card.Site(endpoint))
	}
	return sites
}

func (w *walk) newSites(before, after *agent.Version) []string {
	return slices.DeleteFunc(w.drafts[after.SHA256].sites(), func(site string) bool { return slices.Contains(w.drafts[before.SHA256].sites(), site) })
}

// step does one random thing, and returns who decided, if anyone did.
func (w *walk) step() (decider agent.Actor) {
	note := func(format string, args ...any) { w.steps = append(w.steps, fmt.Sprintf(format, args...)) }
	switch choice := w.random.IntN(100); {
	case choice < 22:
		note("serve %+v", w.randomDraft())
		w.serve(w.served)
	case choice < 28:
		note("serve the same in other bytes")
		w.serveRestyled()
	case choice < 34:
		kind := pick(w.random, agent.BadAnswer, agent.NoCard, agent.Withdrawn, agent.Withdrawn, agent.NoAnswer, agent.Outage)
		note("fail as %d", kind)
		w.must(w.failed(kind, "failed"))
	case choice < 36:
		note("serve the same for nine days")
		for range 9 {
			w.now = w.now.Add(24 * time.Hour)
			w.serve(w.served)
		}
	case choice < 44:
		registration := w.registration(w.actor(), w.randomDraft())
		registration.Entry = pick(w.random, nil, w.entry, w.entry)
		note("%s registers %+v: %v", registration.By.Subject, w.served, w.try(registration))
		if registration.Approves {
			decider = registration.By
		}
	case choice < 50:
		reason := pick(w.random, "spam", "", "")
		note("block %q", reason)
		w.block(reason)
	case choice < 53:
		note("the manifest drops it")
		w.must(agent.Dropped{Origin: origin})
	case choice < 57:
		note("the manifest names it")
		_ = w.try(agent.Registered{By: anonymous, Entry: &agent.Entry{Origin: origin}}) // refused while it is blocked or delisted
	case choice < 59:
		w.policy.Review = pick(w.random, agent.ReviewModes...)
		w.policy.RequireSignature = w.random.IntN(4) == 0
		w.Rules.Proven = w.random.IntN(2) == 0
		note("restart with %+v", w.policy)
		w.must(agent.RulesChanged{})
	case choice < 60:
		who := w.actor()
		note("%s moves it: %v", who.Subject, w.move(who, fmt.Sprintf("%s/card%d", host, len(w.steps)), w.randomDraft()))
	default:
		return w.randomDecision(note)
	}
	return decider
}

// serveRestyled serves the latest card twice, with its skills swapped and another timestamp.
func (w *walk) serveRestyled() {
	w.serve(w.served)
	revision, versions := w.Revision, w.LastVersion
	restyled := w.served
	restyled.swapped = !restyled.swapped
	w.serve(w.remember(restyled))
	w.demand(w.Revision == revision && w.LastVersion == versions && len(w.events) == 0, "another order or timestamp makes no revision, version or event")
	if w.Candidate == nil && !w.Crawl.Refused {
		w.demand(w.Describe().SHA256 == w.served.version().SHA256, "the newest accepted bytes are served")
	}
}

func (w *walk) randomDecision(note func(string, ...any)) agent.Actor {
	who, before := w.actor(), w.Agent
	action := pick(w.random, wire.ActionApprove, wire.ActionApprove, wire.ActionApprove, wire.ActionReject, wire.ActionReject,
		wire.ActionSuspend, wire.ActionRestore, wire.ActionRestore, wire.ActionDelist, wire.ActionRelist, wire.ActionRelist)
	decided := w.decision(who, action)
	if w.random.IntN(8) == 0 {
		decided.Revision = new(w.Revision - 1)
		decided.Reason = "from a stale page"
		w.demand(w.try(decided) != nil, "a decision on an older revision is refused")
		return anonymous
	}
	isAllowed := slices.Contains(agent.Allowed(before, who, w.policy), action)
	err := w.try(decided)
	note("%s: %s: %v", who.Subject, action, err)
	w.demand(!isAllowed || err == nil, "every allowed action succeeds")
	w.demand(isAllowed == (w.Revision > before.Revision), "an action changes the agent exactly when it is allowed")
	if err != nil {
		return anonymous
	}
	isAsBefore := w.Status == before.Status && w.StatusReason == before.StatusReason && w.Queued == before.Queued && w.Shown().Number == before.Shown().Number
	w.demand(action != wire.ActionRestore || !isAsBefore, "a restore changes something that can be seen")
	w.account(who, action, before)
	after := w.Agent
	w.demand(w.try(decided) == nil && w.Revision == after.Revision, "a double click is no conflict, and does nothing")
	return who
}

// account follows a decision that succeeded.
func (w *walk) account(who agent.Actor, action wire.Action, before agent.Agent) {
	lifts := (action == wire.ActionApprove && who.IsCurator) || (action == wire.ActionRestore && !w.suspended)
	switch {
	case action == wire.ActionSuspend:
		w.suspended = true
	case action == wire.ActionRestore && w.suspended:
		w.suspended = false
	case before.Accepted == nil:
		w.everRejected = action == wire.ActionReject || (w.everRejected && !lifts)
	case action == wire.ActionReject || lifts:
		for _, site := range w.newSites(before.Accepted, before.Candidate) {
			w.refusedSites[site] = !lifts
		}
	}
}

func (w *walk) checkInvariants(before agent.Agent, decider agent.Actor) {
	view := w.Describe()
	w.demand((view.Waiting != nil) == w.Queued && view.ChangeWaiting == (w.Queued && w.Accepted != nil), "it shows a waiting card exactly when it is in the queue")
	w.demand(w.Queued || !strings.Contains(w.StatusReason, "waits"), "it says that it waits only when it is in the queue")
	w.demand(w.Queued == slices.Contains(agent.Allowed(w.Agent, curator, w.policy), wire.ActionReject), "what is in the queue can be decided")
	w.demand(!w.Queued || (w.Rules.Block == "" && !w.Delisted), "a block and a delisting each keep it out of the queue")
	w.demand(!w.Queued || len(view.Waiting.Reasons) > 0, "what waits has a reason")
	w.demand((w.Status == wire.Listed) == (w.StatusReason == ""), "an unlisted agent says why")
	if w.Status == wire.Listed {
		w.demand(!w.suspended && w.Rules.Block == "" && !w.Delisted, "a suspension, a block and a delisting each keep it unlisted")
		w.demand(!w.drafts[w.Accepted.SHA256].broken, "a card with an error is never listed")
	}
	if w.Accepted != nil && (before.Accepted == nil || before.Accepted.Number != w.Accepted.Number) {
		w.checkAcceptance(before, decider)
	}
	if before.Status != w.Status {
		w.transitions[string(before.Status)+" "+string(w.Status)] = true
	}
}

// checkAcceptance demands that a rule, or a person with the right, has accepted the new version.
func (w *walk) checkAcceptance(before agent.Agent, decider agent.Actor) {
	mode := w.policy.Review
	if before.Accepted == nil {
		byRule := mode == agent.ReviewNone || (w.policy.ListProven && w.Rules.Proven)
		w.demand(decider.IsCurator || (byRule && !w.everRejected), "a new agent is listed by a curator, or by a rule where none has rejected it")
		return
	}
	was, is := w.drafts[before.Accepted.SHA256], w.drafts[w.Accepted.SHA256]
	newSites := w.newSites(before.Accepted, w.Accepted)
	isRisky := len(newSites) > 0 || (is.open && !was.open) || (was.signed && !is.signed) || before.Gone
	byRule := mode == agent.ReviewNone || mode == agent.ReviewNew || (mode == agent.ReviewRisky && !isRisky)
	byApproval := len(w.steps) > 0 && strings.Contains(w.steps[len(w.steps)-1], ": approve:")
	byPerson := byApproval && (decider.IsCurator || (decider.Domain == host && mode != agent.ReviewAll))
	w.demand(byRule || byPerson, "a change is accepted by a rule, or by a person with the right")
	w.demand(!slices.ContainsFunc(newSites, func(site string) bool { return w.refusedSites[site] }), "only a curator lifts a curator's refusal")
}

// checkWayBack has everyone do what they can for a copy of the agent, through the actions that they are offered.
func (w *walk) checkWayBack() {
	l := *w.life
	l.block("")
	take := func(who agent.Actor, action wire.Action) {
		if slices.Contains(agent.Allowed(l.Agent, who, l.policy), action) {
			l.decide(who, action)
		}
	}
	take(owner, wire.ActionRelist)
	l.must(agent.Registered{By: anonymous, Entry: &agent.Entry{Origin: origin}})
	l.serve(draft{signed: true})
	take(curator, wire.ActionRestore)
	take(curator, wire.ActionRestore)
	take(curator, wire.ActionApprove)
	w.demand(l.Status == wire.Listed && l.Candidate == nil, "there is a way back to listed, and here it ends at "+l.state())
}

func newWalk(t *testing.T, seed uint64, transitions map[string]bool) *walk {
	random := rand.New(rand.NewPCG(seed, 13))
	policy := agent.Policy{Review: pick(random, agent.ReviewRisky, agent.ReviewRisky, agent.ReviewAll, agent.ReviewNew, agent.ReviewNone), ListProven: seed%4 == 0}
	w := &walk{life: newLife(policy), t: t, random: random, drafts: map[string]draft{}, refusedSites: map[string]bool{}, transitions: transitions}
	// The card is at a URL of its own, at one that a manifest names, or inside the manifest.
	if seed%3 > 0 {
		w.entry = &agent.Entry{Origin: origin}
	}
	if seed%3 == 2 {
		w.Source = agent.SourceInside(expect.Must(card.ParseTarget(host+"/ard.json")), "urn:air:acme.test:agent")
	}
	registration := w.registration(pick(random, anonymous, anonymous, owner, curator), w.remember(draft{signed: true}))
	registration.Entry = w.entry
	w.must(registration)
	transitions["[*] "+string(w.Status)] = true
	return w
}

func runModel(t *testing.T) (transitions map[string]bool) {
	transitions = map[string]bool{}
	for seed := range uint64(modelLives) {
		w := newWalk(t, seed, transitions)
		for i := range modelSteps {
			before := w.Agent
			var snapshot []byte
			if i%20 == 0 {
				snapshot = expect.Must(json.Marshal(before))
			}
			w.checkInvariants(before, w.step())
			if snapshot != nil {
				w.demand(slices.Equal(snapshot, expect.Must(json.Marshal(before))), "Apply leaves its argument as it was")
			}
			if before.Status != w.Status {
				w.checkWayBack()
			}
		}
	}
	return transitions
}

// diagramTransitions reads the state diagram of the docs. An arrow to or from a group stands for one for each of its states.
func diagramTransitions(t *testing.T) map[string]bool {
	page, err := os.ReadFile("../docs/architecture.md")
	expect.OK(t, err)
	_, diagram, _ := strings.Cut(string(page), "stateDiagram-v2")
	diagram, _, _ = strings.Cut(diagram, "```")
	groups := map[string][]string{}
	for _, group := range regexp.MustCompile(`(?s)state "[^"]*" as (\w+) \{(.*?)\}`).FindAllStringSubmatch(diagram, -1) {
		for _, member := range regexp.MustCompile(`(?m)^\s*(\w+) -->`).FindAllStringSubmatch(group[2], -1) {
			groups[group[1]] = append(groups[group[1]], member[1])
		}
	}
	statesOf := func(name string) []string {
		if members := groups[name]; members != nil {
			return members
		}
		return []string{name}
	}
	transitions := map[string]bool{}
	for _, arrow := range regexp.MustCompile(`(\w+|\[\*\]) --> (\w+)`).FindAllStringSubmatch(diagram, -1) {
		for _, from := range statesOf(arrow[1]) {
			for _, to := range statesOf(arrow[2]) {
				transitions[from+" "+to] = true
			}
		}
	}
	return transitions
}

func TestInvariantsHoldOverRandomLivesWhoseStatusesFollowTheDiagram(t *testing.T) {
	seen := runModel(t)
	expect.Same(t, "changes of status, against docs/architecture.md", slices.Sorted(maps.Keys(seen)), slices.Sorted(maps.Keys(diagramTransitions(t))))
}

func TestRefusedHappeningChangesNothing(t *testing.T) {
	l := listed(agent.Policy{}, draft{})
	decided := l.decision(curator, wire.ActionCurate)
	decided.Curation = wire.Curation{Featured: new(true), Private: new(false), Groups: &[]string{"finance"}}
	expect.Fault(t, l.try(decided), fault.Invalid, "groups")
	expect.Same(t, "featured, revision", []any{l.Featured, l.Revision}, []any{false, 1})
}
