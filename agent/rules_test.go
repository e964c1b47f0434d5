package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
)

var (
	parked = draft{endpoints: "parked.test"}
	secret = draft{extra: `"note": "Bearer 0123456789abcdef0123456789abcdef"`}
)

func TestPolicyDecidesWhatWaits(t *testing.T) {
	for _, test := range []struct {
		policy                         agent.Policy
		newAgent, plain, risky, secret string
	}{
		{agent.Policy{Review: agent.ReviewRisky}, "pending new-agent", "listed", "listed new-endpoint-domain", "listed possible-credential"},
		{agent.Policy{Review: agent.ReviewAll}, "pending new-agent", "listed every-change", "listed new-endpoint-domain", "listed every-change possible-credential"},
		{agent.Policy{Review: agent.ReviewNew}, "pending new-agent", "listed", "listed", "listed possible-credential"},
		{agent.Policy{Review: agent.ReviewNone}, "listed", "listed", "listed", "listed possible-credential"},
		{agent.Policy{Review: agent.ReviewRisky, ListProven: true}, "listed", "listed", "listed new-endpoint-domain", "listed possible-credential"},
	} {
		l := newLife(test.policy)
		l.Rules.Proven = true
		l.must(l.registration(anonymous, draft{}))
		got := []string{l.state()}
		for _, next := range []draft{{name: "two"}, parked, secret} {
			l = listed(test.policy, draft{})
			l.serve(next)
			got = append(got, l.state())
		}
		expect.Same(t, fmt.Sprintf("%+v", test.policy), got, []string{test.newAgent, test.plain, test.risky, test.secret})
	}
}

func rejecting(policy agent.Policy, d draft) *life {
	l := listed(policy, draft{})
	l.serve(d)
	l.decide(curator, wire.ActionReject)
	return l
}

func TestRejectionBelongsToTheRiskAndItsSubject(t *testing.T) {
	const oauth = `"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}, "o": {"openIdConnectSecurityScheme": {"openIdConnectUrl": "https://id.parked.test/c"}}},
		"securityRequirements": [{"schemes": {"b": {}}}]`
	const shadowed = `"supported_interfaces": [{"url": "https://x.parked.test/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]`
	both := draft{endpoints: "parked.test", provider: "Other"}
	for name, test := range map[string]struct {
		rejected, next draft
		want           string
		ownerMay       bool
	}{
		"the same card":                           {parked, parked, "listed behind", false},
		"other text":                              {parked, draft{name: "two", endpoints: "parked.test"}, "listed behind", false},
		"a second host on the domain":             {parked, draft{endpoints: "parked.test b.parked.test"}, "listed behind", false},
		"another risk beside it":                  {parked, both, "listed behind", false},
		"the domain for authentication":           {parked, draft{open: true, extra: oauth}, "listed behind", false},
		"another domain":                          {parked, draft{endpoints: "cloud.test"}, "listed new-endpoint-domain", true},
		"one of two risks that were seen":         {both, parked, "listed new-endpoint-domain rejected-before", false},
		"the domain in a member that is shadowed": {parked, draft{extra: shadowed}, "listed behind", false},
		"another provider":                        {draft{provider: "Bank"}, draft{provider: "Bank."}, "listed provider-changed rejected-before", false},
		"one more secret":                         {secret, draft{extra: secret.extra + `, "more": "Bearer fedcba9876543210fedcba9876543210"`}, "listed possible-credential rejected-before", false},
		"the risk taken out":                      {parked, draft{name: "two"}, "listed", false},
	} {
		l := rejecting(agent.Policy{}, test.rejected)
		l.serve(test.next)
		expect.Same(t, name, l.state(), test.want)
		err := l.try(l.decision(owner, wire.ActionApprove))
		if test.ownerMay {
			expect.OK(t, err)
		} else if test.want != "listed" {
			expect.Fault(t, err, fault.Forbidden, "has rejected")
		}
	}
}

func TestRejectionOutlasts(t *testing.T) {
	for name, meanwhile := range map[string]func(*life){
		"sixty accepted changes": func(l *life) {
			for i := range 60 {
				l.serve(draft{name: fmt.Sprint(i)})
			}
		},
		"a registry that stops reviewing": func(l *life) { l.policy.Review = agent.ReviewNone },
		"a delisting":                     func(l *life) { l.decide(owner, wire.ActionDelist); l.decide(owner, wire.ActionRelist) },
		"a suspension":                    func(l *life) { l.decide(curator, wire.ActionSuspend); l.decide(curator, wire.ActionRestore) },
		"a move to the domain":            func(l *life) { expect.OK(t, l.move(owner, "parked.test", draft{})) },
	} {
		l := rejecting(agent.Policy{}, parked)
		meanwhile(l)
		l.serve(draft{name: "again", endpoints: "b.parked.test"})
		expect.Same(t, name, l.state(), "listed behind")
	}
}

func TestRejectionsReasonStaysUntilACardIsAccepted(t *testing.T) {
	l := rejecting(agent.Policy{}, parked)
	for _, step := range []struct {
		card draft
		want string
	}{{draft{broken: true}, "because"}, {draft{endpoints: "cloud.test"}, "because"}, {draft{name: "two"}, ""}, {parked, "because"}, {draft{name: "two"}, ""}} {
		l.serve(step.card)
		expect.Same(t, fmt.Sprintf("after %+v", step.card), l.StatusView(anonymous, l.policy).Rejection, step.want)
	}
}

func TestRejectedNewAgentWaitsAgainOnlyWithAnotherCard(t *testing.T) {
	l := newLife(agent.Policy{})
	l.must(l.registration(anonymous, draft{}))
	stale := l.decision(colleague, wire.ActionApprove)
	l.decide(curator, wire.ActionReject)
	expect.Fault(t, l.try(stale), fault.Conflict, "rejected: because", curator.Subject)
	stale.Revision = nil
	expect.Fault(t, l.try(stale), fault.Conflict, "has rejected")

	l.policy.Review = agent.ReviewNone
	l.serve(draft{swapped: true})
	l.must(l.registration(colleague, draft{}))
	expect.Same(t, "the same card", l.state(), "rejected")
	l.serve(draft{name: "fixed"})
	expect.Same(t, "another card", l.state(), "pending new-agent")
	expect.Same(t, "what the curator is shown", l.ReviewView(curator, l.policy).Rejections[0].Reason, "because")
	l.now = l.now.Add(100 * 24 * time.Hour)
	l.must(agent.Expired{After: time.Hour})
	l.serve(draft{})
	expect.Same(t, "the first card again, deleted", []any{l.state(), l.Deleted}, []any{"rejected", false})
}

func TestOnlySubstanceMakesAVersion(t *testing.T) {
	member := func(format string, values ...int) (drafts []draft) {
		for _, value := range values {
			drafts = append(drafts, draft{extra: fmt.Sprintf(format, value)})
		}
		return drafts
	}
	for name, test := range map[string]struct {
		cards []draft
		// want is the number of the accepted version after each.
		want string
	}{
		"order of skills and tags":          {[]draft{{}, {swapped: true}, {}}, "111"},
		"a timestamp":                       {member(`"lastUpdated": "2026-01-0%dT00:00:00Z"`, 1, 2, 3), "111"},
		"a price that changes now and then": {member(`"price": %d`, 1, 2, 2, 3, 3, 4, 4, 5), "12233445"},
		"a member that always changes":      {member(`"load": %d`, 1, 2, 3, 4, 5, 6), "123333"},
		"and then stops":                    {member(`"load": %d`, 1, 2, 3, 4, 5, 5, 5), "1233344"},
		"a timestamp that appears":          {append([]draft{{}}, member(`"lastUpdated": "2026-01-0%dT00:00:00Z"`, 1, 2)...), "122"},
		"text that always changes":          {[]draft{{name: "a"}, {name: "b"}, {name: "c"}, {name: "d"}, {name: "e"}}, "12345"},
	} {
		l := listed(agent.Policy{}, test.cards[0])
		got := "1"
		for _, d := range test.cards[1:] {
			l.serve(d)
			got += fmt.Sprint(l.Accepted.Number)
			expect.Same(t, name+": the bytes that are served", l.Describe().SHA256, card.Hash(d.bytes()))
		}
		expect.Same(t, name, got, test.want)
	}
}

func TestVolatileCardIsApprovedAsItWasShown(t *testing.T) {
	stamped := func(day int) draft {
		return draft{endpoints: "cloud.test", extra: fmt.Sprintf(`"lastUpdated": "2026-01-0%dT00:00:00Z"`, day)}
	}
	l := listed(agent.Policy{}, draft{})
	l.serve(stamped(1))
	approval := l.decision(curator, wire.ActionApprove)
	l.serve(stamped(2))
	l.must(approval)
	l.serve(stamped(2))
	expect.Same(t, "state, served", []string{l.state(), l.Describe().SHA256}, []string{"listed", card.Hash(stamped(2).bytes())})
}

func TestCuratorsRegistrationListsOnlyWhatWasPreviewed(t *testing.T) {
	shown := agent.Agent{}.PreviewDigest(draft{}.version().Reading)
	for name, test := range map[string]struct {
		previewed []string
		served    draft
		want      wire.Status
	}{
		"no preview":           {nil, parked, wire.Listed},
		"the card shown":       {[]string{shown}, draft{swapped: true}, wire.Listed},
		"another card":         {[]string{shown}, parked, wire.Pending},
		"another signature":    {[]string{shown}, draft{signed: true}, wire.Pending},
		"a preview of no card": {[]string{}, draft{}, wire.Pending},
		"a likely secret":      {nil, secret, wire.Pending},
	} {
		for _, isKnown := range []bool{false, true} {
			l := newLife(agent.Policy{})
			if isKnown {
				l.must(l.registration(anonymous, test.served))
			}
			registration := l.registration(curator, test.served)
			registration.Previewed = test.previewed
			l.must(registration)
			expect.Same(t, fmt.Sprint(name, ", known: ", isKnown), l.Status, test.want)
		}
	}
}

func TestStaleDecisionSaysWhatChanged(t *testing.T) {
	curate := func(l *life, curation wire.Curation) {
		decided := l.decision(colleague, wire.ActionCurate)
		decided.Curation = curation
		l.must(decided)
	}
	for says, test := range map[string]struct {
		action    wire.Action
		meanwhile func(*life)
	}{
		"tags and note":      {wire.ActionCurate, func(l *life) { curate(l, wire.Curation{Note: new("first")}) }},
		"made public":        {wire.ActionApprove, func(l *life) { curate(l, wire.Curation{Private: new(false)}) }},
		"suspended: because": {wire.ActionRestore, func(l *life) { l.decide(colleague, wire.ActionRestore); l.decide(colleague, wire.ActionSuspend) }},
		"another card":       {wire.ActionDelete, func(l *life) { l.serve(draft{name: "two"}) }},
	} {
		l := listed(agent.Policy{}, draft{})
		curate(l, wire.Curation{Private: new(true)})
		l.decide(curator, wire.ActionSuspend)
		l.serve(parked)
		stale := l.decision(curator, test.action)
		test.meanwhile(l)
		expect.Fault(t, l.try(stale), fault.Conflict, says)
	}
}

func TestEachStateOffersOnlyWhatCanWork(t *testing.T) {
	suspend := func(l *life) { l.decide(curator, wire.ActionSuspend) }
	for name, test := range map[string]struct {
		prepare                 func(*life)
		curator, owner, anybody string
	}{
		"listed":                 {func(*life) {}, "suspend curate delete refresh move", "delist refresh move", "refresh"},
		"a change waits":         {func(l *life) { l.serve(parked) }, "approve reject suspend curate delete refresh move", "approve delist refresh move", "refresh"},
		"a change was rejected":  {func(l *life) { *l = *rejecting(l.policy, parked) }, "suspend restore curate delete refresh move", "delist refresh move", "refresh"},
		"suspended":              {suspend, "restore curate delete refresh move", "delist refresh", ""},
		"suspended and blocked":  {func(l *life) { suspend(l); l.block("spam") }, "curate delete", "delist", ""},
		"waiting, and blocked":   {func(l *life) { l.serve(parked); l.block("spam") }, "suspend curate delete", "delist", ""},
		"suspended and delisted": {func(l *life) { suspend(l); l.decide(owner, wire.ActionDelist) }, "curate delete refresh move", "relist refresh", ""},
	} {
		l := listed(agent.Policy{}, draft{})
		test.prepare(l)
		var got []string
		for _, who := range []agent.Actor{curator, owner, neighbour} {
			got = append(got, strings.Trim(fmt.Sprint(agent.Allowed(l.Agent, who, l.policy)), "[]"))
		}
		expect.Same(t, name, got, []string{test.curator, test.owner, test.anybody})
	}
}

func TestGoneAgentGivesTheTrueCause(t *testing.T) {
	forDays := func(l *life, days int, happening func() agent.Observation) {
		for range days {
			l.now = l.now.Add(24 * time.Hour)
			l.must(happening())
		}
	}
	for says, happen := range map[string]func(*life){
		"has withdrawn":      func(l *life) { l.must(l.failed(agent.Withdrawn, "gone")) },
		"no longer holds":    func(l *life) { l.must(l.failed(agent.Withdrawn, manifest.CodeEntryMissing)) },
		"no longer names":    func(l *life) { l.Manifest = origin; l.must(agent.Dropped{Origin: origin}) },
		"cannot be fetched":  func(l *life) { forDays(l, 8, func() agent.Observation { return l.failed(agent.NoAnswer, "timeout") }) },
		"a card with errors": func(l *life) { forDays(l, 8, func() agent.Observation { return l.fetched(draft{broken: true}) }) },
		"curator has rejected": func(l *life) {
			*l = *rejecting(l.policy, parked)
			forDays(l, 8, func() agent.Observation { return l.fetched(parked) })
		},
		"a different card, which waits": func(l *life) {
			l.must(l.failed(agent.Withdrawn, "gone"))
			l.serve(draft{name: "two"})
		},
	} {
		l := listed(agent.Policy{}, draft{})
		happen(l)
		if l.Status != wire.Gone || !strings.Contains(l.StatusReason, says) {
			t.Errorf("it is %s (%s), want gone with %q", l.Status, l.StatusReason, says)
		}
	}
}

func TestOvertakenFetchChangesNothing(t *testing.T) {
	for name, overtake := range map[string]func(*life, *agent.Observation){
		"by a newer fetch": func(l *life, _ *agent.Observation) { l.serve(draft{}) },
		"by a move": func(l *life, slow *agent.Observation) {
			expect.OK(t, l.move(curator, host+"/moved", draft{}))
			slow.Fence += 10
		},
	} {
		l := listed(agent.Policy{}, draft{})
		slow := l.fetched(draft{name: "slow"})
		overtake(l, &slow)
		l.must(slow)
		expect.Same(t, name, l.LastVersion, 1)
	}
}

func TestWeakValidatorIsDoubtedNowAndThen(t *testing.T) {
	for _, test := range []struct {
		notModified int
		gap         time.Duration
		want        bool
	}{{0, 48 * time.Hour, false}, {8, time.Hour, false}, {9, time.Minute, true}, {1, 13 * time.Hour, true}} {
		now := epoch
		recent := agent.Recent(nil).With(wire.Check{At: now, Outcome: wire.OutcomeChanged})
		for range test.notModified {
			now = now.Add(test.gap)
			recent = recent.With(wire.Check{At: now, Outcome: wire.OutcomeNotModified})
		}
		expect.Same(t, fmt.Sprint(test), recent.NeedsWholeFetch(now.Add(test.gap)), test.want)
	}
}

func TestRejectedValueIsNeverServed(t *testing.T) {
	paying := func(payee string) draft { return draft{extra: `"payee": "` + payee + `"`} }
	for _, mode := range agent.ReviewModes {
		l := listed(agent.Policy{Review: agent.ReviewAll}, paying("alice"))
		l.serve(paying("mallory"))
		l.decide(curator, wire.ActionReject)
		l.policy.Review = mode
		if mode != agent.ReviewAll {
			l.serve(paying("alice"))
		}
		for _, next := range []draft{paying("a"), paying("b"), paying("c"), paying("mallory"), {name: "two", extra: paying("mallory").extra}} {
			l.serve(next)
			isServed := l.Describe().SHA256 == card.Hash(next.bytes())
			expect.Same(t, fmt.Sprint(mode, " serves ", next.extra), isServed, mode != agent.ReviewAll && !strings.Contains(next.extra, "mallory"))
		}
	}
}

func TestValueAfterARejectedOneIsAcceptedAtItsFirstFetch(t *testing.T) {
	l := listed(agent.Policy{Review: agent.ReviewAll}, draft{extra: `"price": 1`})
	l.serve(draft{extra: `"price": 900`})
	l.decide(curator, wire.ActionReject)
	l.policy.Review = agent.ReviewRisky
	l.serve(draft{extra: `"price": 2`})
	expect.Same(t, "state, version", []any{l.state(), l.Accepted.Number}, []any{"listed", 3})
}

func TestRejectedTagOrSkillStaysRejectedAmongOthers(t *testing.T) {
	skill := func(id, name, tags string) draft {
		return draft{skill: fmt.Sprintf(`{"id": %q, "name": %q, "tags": [%s]}`, id, name, tags)}
	}
	plain, tagged, pills := skill("c", "C", `"t"`), skill("c", "C", `"t", "casino"`), skill("p", "Pills", `"pills"`)
	for name, test := range map[string]struct {
		accepted, rejected, next draft
		want                     string
	}{
		"a tag beside the tag":       {plain, tagged, skill("c", "C", `"t", "casino", "more"`), "listed behind"},
		"the tag in another skill":   {plain, tagged, skill("d", "D", `"casino"`), "listed behind"},
		"the tag in another case":    {plain, tagged, skill("c", "C", `"t", "Casino"`), "listed behind"},
		"another tag":                {plain, tagged, skill("c", "C", `"t", "more"`), "listed"},
		"a tag more in the skill":    {draft{}, pills, skill("p", "Pills", `"pills", "more"`), "listed behind"},
		"the skill under another id": {draft{}, pills, skill("q", "Pills", `"pills"`), "listed behind"},
		"the skill renamed":          {draft{}, pills, skill("p", "Tablets", `"pills"`), "listed rejected-before"},
		"a tag taken out again":      {tagged, plain, draft{name: "two", skill: plain.skill}, "listed behind"},
	} {
		l := listed(agent.Policy{Review: agent.ReviewAll}, test.accepted)
		l.serve(test.rejected)
		l.decide(curator, wire.ActionReject)
		l.policy.Review = agent.ReviewRisky
		l.serve(test.next)
		expect.Same(t, name, l.state(), test.want)
	}
}

func TestWaitingCardHoldsStillWhileAnUnknownMemberChanges(t *testing.T) {
	loaded := func(load int) draft { return draft{extra: fmt.Sprintf(`"queueDepth": %d`, load)} }
	for action, want := range map[wire.Action]string{wire.ActionApprove: "listed", wire.ActionReject: "rejected"} {
		l := newLife(agent.Policy{})
		l.must(l.registration(anonymous, loaded(0)))
		decided := l.decision(curator, action)
		l.serve(loaded(1))
		l.must(decided)
		l.serve(loaded(2))
		expect.Same(t, string(action), l.state(), want)
	}
}

func TestOwnerCannotMoveOutOfARefusalOrIntoOne(t *testing.T) {
	rejected := newLife(agent.Policy{})
	rejected.must(rejected.registration(owner, draft{}))
	rejected.decide(curator, wire.ActionReject)
	rejected.serve(draft{name: "two"})
	suspended := listed(agent.Policy{}, draft{})
	suspended.decide(curator, wire.ActionSuspend)
	expect.Fault(t, rejected.try(agent.Displaced{By: owner}), fault.Forbidden, "has rejected")
	for _, l := range []*life{rejected, suspended} {
		expect.Fault(t, l.move(owner, host+"/away", draft{}), fault.Forbidden, "only a curator")
		expect.OK(t, l.move(curator, host+"/away", draft{}))
	}
}

func TestPreviewShowsARejectionAndOneMadeSinceVoidsIt(t *testing.T) {
	l, fixed := newLife(agent.Policy{}), draft{name: "fixed"}
	l.must(l.registration(anonymous, draft{}))
	stale := l.PreviewDigest(fixed.version().Reading)
	l.decide(colleague, wire.ActionReject)
	expect.Same(t, "the preview's finding", l.Obstacles(curator, fixed.version().Reading)[0].Code, "rejected-before")
	var got []wire.Status
	for _, digest := range []string{stale, l.PreviewDigest(fixed.version().Reading)} {
		registration := l.registration(curator, fixed)
		registration.Previewed = []string{digest}
		l.must(registration)
		got = append(got, l.Status)
	}
	expect.Same(t, "after the stale preview, and a fresh one", got, []wire.Status{wire.Pending, wire.Listed})
}

func TestWhereAllIsReviewedOnlyACuratorAddsQueries(t *testing.T) {
	l := listed(agent.Policy{Review: agent.ReviewAll}, draft{})
	name := func(who agent.Actor, queries ...string) []string {
		l.must(agent.Registered{By: who, Entry: &agent.Entry{Origin: origin, Queries: queries}})
		return l.Queries
	}
	expect.Same(t, "by a curator", name(curator, "tides", "berths"), []string{"tides", "berths"})
	expect.Same(t, "by its owner", name(owner, "tides", "jackpot"), []string{"tides"})
}

func TestApprovedCardThatWasWithdrawnIsGone(t *testing.T) {
	l := newLife(agent.Policy{})
	l.must(l.registration(anonymous, draft{}))
	l.must(l.failed(agent.Withdrawn, "gone"))
	l.decide(curator, wire.ActionApprove)
	expect.Same(t, "once approved", l.Status, wire.Gone)
	l.serve(draft{})
	expect.Same(t, "once it is back", l.Status, wire.Listed)
}
