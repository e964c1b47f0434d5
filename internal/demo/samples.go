package demo

import (
	"cmp"

	"github.com/agentdex-project/agentdex/card"
)

// sample says how one of the files in cards is published.
type sample struct {
	name string
	host string
	// path is empty for the newer well-known path.
	path       string
	signing    signing
	unreviewed bool
}

// signing is zero for an unsigned card.
type signing struct {
	algorithm string
	// form is empty for one signature in the form of each official SDK.
	form string
	// afresh signs for every request, as the JS SDK does.
	afresh bool
	// keyWithheld leaves the key out of the host's key set.
	keyWithheld bool
}

var samples = []sample{
	{name: "expenses", host: "expenses.tallybrook.example", signing: signing{algorithm: "ES256"}},
	{name: "currency", host: "agents.tallybrook.example"},
	{name: "invoices", host: "agents.tallybrook.example", path: "/invoices/agent-card.json", signing: signing{algorithm: "ES256", form: "spec"}},
	{name: "travel", host: "trips.wayfinch.example", signing: signing{algorithm: "ES256", form: "v1-jcs", afresh: true}},
	{name: "code-review", host: "review.lintmoor.example", signing: signing{algorithm: "EdDSA", form: "raw"}},
	{name: "incidents", host: "oncall.lintmoor.example"},
	{name: "payments", host: "screening.vaultmere.example", signing: signing{algorithm: "PS256", form: "raw"}},
	{name: "contracts", host: "contracts.clausewick.example", signing: signing{algorithm: "ES384", form: "v03-py"}},
	{name: "research", host: "research.foliostack.example"},
	{name: "analytics", host: "ask.querywell.example", signing: signing{algorithm: "EdDSA", form: "pruned"}},
	{name: "parcels", host: "track.cratewing.example"},
	{name: "support", host: "help.deskharbor.example"},
	// Its scheme has the 0.3 shape, which this form leaves out, so the verdict is partial.
	{name: "people", host: "people.rosterfield.example", signing: signing{algorithm: "ES256", form: "v1-jcs"}},
	{name: "images", host: "studio.pixelfern.example", signing: signing{algorithm: "ES256", form: "raw", keyWithheld: true}},
	{name: "meetings", host: "meet.slotgrove.example", path: card.LegacyPath},
	{name: "transcripts", host: "listen.slotgrove.example"},
	{name: "recipes", host: "pantry.ladlebox.example"},
	{name: "weather", host: "nalssi.haneulgil.example", signing: signing{algorithm: "ES256", form: "v1-py"}},
	{name: "translation", host: "honyaku.kotonohabashi.example"},
	{name: "tax", host: "steuer.belegwinkel.example", signing: signing{algorithm: "ES384"}},
	{name: "clinic", host: "citas.saludalba.example"},
	{name: "hotels", host: "jong.baanpakdee.example"},
	{name: "customs", host: "jamarik.marsaline.example"},
	{name: "energy", host: "grid.voltheath.example"},
	{name: "tutor", host: "tutor.chalkmeadow.example", unreviewed: true},
	{name: "deals", host: "deals.snapbargain.example", unreviewed: true},
}

func (s sample) cardPath() string { return cmp.Or(s.path, card.WellKnownPath) }

// target is what a publisher would register: the domain, where that is enough to find the card.
func (s sample) target() string {
	if s.path == "" || s.path == card.LegacyPath {
		return s.host
	}
	return "https://" + s.host + s.path
}
