package verify

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Client is an official SDK, fetching a card through its resolver.
type Client string

// The clients that a card is signed for.
const (
	GoSDK         Client = "The Go SDK"
	JavaScriptSDK Client = "The JavaScript SDK"
	// JavaScriptLegacySDK has the option that converts cards from before 1.0.
	JavaScriptLegacySDK Client = "The JavaScript SDK with legacyCompat"
	PythonSDK           Client = "The Python SDK 1.x"
	Python03SDK         Client = "The Python SDK 0.3"
)

// Caveat says why a client will not verify a signed card.
type Caveat struct {
	Client Client
	// Certain is false for a card that breaks the schema, which a client may or may not forgive.
	Certain bool
	Reason  string
}

// String returns the caveat as sentences.
func (c Caveat) String() string {
	if c.Certain {
		return string(c.Client) + " will not verify it: " + c.Reason + "."
	}
	return string(c.Client) + " may not read it: " + c.Reason + "."
}

// reading is a card as one client holds it when it verifies. JS and Python parse it into their own types first.
type reading struct {
	// client is empty for a way of verifying that is signed for where that is safe, and never spoken of.
	client  Client
	form    form
	content *jsontree.Value
	// flaw is where the card breaks the schema that the client parses it by, or "".
	flaw string
	// remedy is what to do where the payload is not safe to sign.
	remedy string
}

func readings(content *jsontree.Value) []reading {
	asJSON := reading{form: formV1JCS, content: asParsed(content, cardV1)}
	all := append([]reading{asJSON}, scriptReadings(content, asJSON.content)...)

	converted := convertedByPython(content)
	python := asParsed(converted, cardV1)
	all = append(all,
		reading{client: PythonSDK, form: formV1JCS, content: python, flaw: flawOf(converted, cardV1, "")},
		reading{form: formV1Py.withNumbers(pythonFloat), content: python}, // before 1.1.4
	)
	if content.Get("url") != nil { // Python 0.3 reads no card without one
		all = append(all, reading{
			client: Python03SDK, form: formV03Py.withNumbers(pythonNumber),
			content: withTypedSchemes(asParsed(content, cardV03)), flaw: flawOf(content, cardV03, ""),
		})
	}
	return all
}

// scriptReadings are those of the JS resolver. Whatever it converts is parsed a second time
// for verifying, and the security schemes do not survive that.
func scriptReadings(content, parsed *jsontree.Value) []reading {
	resolved := reading{client: JavaScriptSDK, form: formV1JCS, content: parsed}
	if schemes := membersOf(content.Get("securitySchemes")); len(schemes) > 0 && schemes[0].Value.Get("type") == nil {
		resolved.content = with(parsed, "securitySchemes", nil)
		resolved.remedy = "Its resolver loses the schemes, so its users must verify the fetched JSON instead"
	}
	if !isLegacyToScript(content) {
		return []reading{resolved}
	}
	resolved.remedy = "It reads a card from before 1.0 only with the resolver's legacyCompat option"
	return []reading{resolved, {
		client: JavaScriptLegacySDK, form: formV1JCS, flaw: flawOf(content, cardV03, ""),
		content: with(asParsed(convertedByScript(content), cardV1), "securitySchemes", nil),
	}}
}

// safePayloads returns the raw payload, which the Go SDK verifies, and each other distinct one that is safe to sign.
func safePayloads(content *jsontree.Value) ([]*payload, error) {
	raw, err := formRaw.build(content)
	if err != nil {
		return nil, err
	}
	distinct := []*payload{raw}
	essentials := essentialsOf(content)
	for _, r := range readings(content) {
		p, err := r.form.build(r.content)
		if err != nil {
			return nil, err
		}
		if essentials.missingFrom(r.content, p.omitted) == "" && !slices.ContainsFunc(distinct, p.equal) {
			distinct = append(distinct, p)
		}
	}
	return distinct, nil
}

func caveats(content *jsontree.Value, alg string) ([]Caveat, error) {
	found := goCaveats(content, alg)
	essentials := essentialsOf(content)
	for _, r := range readings(content) {
		if r.client == "" {
			continue
		}
		p, err := r.form.build(r.content)
		if err != nil {
			return nil, err
		}
		if missing := essentials.missingFrom(r.content, p.omitted); missing != "" {
			reason := "what it verifies leaves out " + missing + ", which is not safe to sign"
			if r.remedy != "" {
				reason += ". " + r.remedy
			}
			found = append(found, Caveat{Client: r.client, Certain: true, Reason: reason})
		} else if r.flaw != "" {
			found = append(found, Caveat{Client: r.client, Reason: r.flaw})
		}
	}
	return found, nil
}

func goCaveats(content *jsontree.Value, alg string) []Caveat {
	caveat := Caveat{Client: GoSDK, Certain: true}
	if strings.HasPrefix(alg, "PS") {
		caveat.Reason = "it lacks " + alg + ". Sign with an ES256 key"
		return []Caveat{caveat}
	}
	err := json.Unmarshal(content.AppendJSON(nil), new(a2a.AgentCard))
	if err == nil {
		return nil
	}
	caveat.Reason = "its default parser refuses the card (" + clip(card.Mask(err.Error())) + ")"
	if content.Get("url") != nil {
		caveat.Reason += ". Its users can try the parser for cards from before 1.0, in a2acompat/a2av0"
	}
	return []Caveat{caveat}
}
