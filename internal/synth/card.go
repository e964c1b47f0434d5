package synth

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Card returns a revision of agent i's card, in the form of A2A 1.0 or 0.3.
// Revisions differ in words, tags and version, never in endpoints, authentication or provider.
func (g *Generator) Card(i, revision int) []byte {
	fixed, changing := g.source(i, -2), g.source(i, revision)
	origin, current := "https://"+g.Host(i), fixed.IntN(5) < 3

	name := capitalised(g.words.draw(changing)) + " " + capitalised(g.words.draw(changing)) + pick(changing, nameEndings)
	card := fmt.Appendf(make([]byte, 0, 3072), `{"name":"%s","description":"%s","version":"%d.%d.%d","documentationUrl":"%s/docs",`,
		name, g.sentence(changing, 10, 30), fixed.IntN(3), fixed.IntN(10), revision, origin)
	card = fmt.Appendf(card, `"provider":{"organization":"%s","url":"%s"},`, g.providers.draw(fixed), origin)
	card = fmt.Appendf(card, `"capabilities":{"streaming":%t,"pushNotifications":%t},`, fixed.IntN(2) == 0, fixed.IntN(5) == 0)
	card = fmt.Appendf(card, `"defaultInputModes":[%s],"defaultOutputModes":[%s],`, pick(fixed, modes), pick(fixed, modes))
	card = appendInterfaces(card, pick(fixed, bindings), origin, current)
	card = appendSecurity(card, pick(fixed, schemes), origin, current)
	card = append(card, `"skills":[`...)
	for n := range 1 + fixed.IntN(5) {
		card = append(g.appendSkill(card, changing, n), ',')
	}
	return append(card[:len(card)-1], "]}"...)
}

var (
	nameEndings = []string{"", " Agent", " Agent", " Assistant", " Service"}
	modes       = []string{
		`"text/plain"`, `"text/plain"`, `"text/plain","application/json"`, `"text/plain","application/json"`, `"application/json"`,
		`"text/plain","image/png"`, `"text/markdown"`, `"text/plain","application/pdf"`, `"text/csv","application/json"`, `"audio/mpeg"`,
	}
	bindings = [][]string{
		{"JSONRPC"}, {"JSONRPC"}, {"JSONRPC"}, {"JSONRPC", "HTTP+JSON"}, {"HTTP+JSON"}, {"JSONRPC", "GRPC", "HTTP+JSON"},
	}
	paths = map[string]string{"JSONRPC": "/a2a", "HTTP+JSON": "/rest", "GRPC": "/grpc"}
)

func (g *Generator) appendSkill(card []byte, r *rand.Rand, n int) []byte {
	verb, noun := g.words.draw(r), g.words.draw(r)
	tags := distinct(nil, 1+r.IntN(4), func() string { return g.tags.draw(r) })
	if r.IntN(10) == 0 {
		tags[0] = capitalised(tags[0])
	}
	return fmt.Appendf(card, `{"id":"%s-%s-%d","name":"%s %s","description":"%s","tags":["%s"],"examples":["%s","%s"]}`,
		verb, noun, n+1, capitalised(verb), noun, g.sentence(r, 10, 22), strings.Join(tags, `","`), g.sentence(r, 4, 8), g.sentence(r, 4, 8))
}

func appendInterfaces(card []byte, bindings []string, origin string, current bool) []byte {
	list, item := `"supportedInterfaces":[`, `{"url":"%s","protocolBinding":"%s","protocolVersion":"1.0"},`
	if !current {
		card = fmt.Appendf(card, `"protocolVersion":"0.3.0","url":"%s","preferredTransport":"%s",`, origin+paths[bindings[0]], bindings[0])
		list, item = `"additionalInterfaces":[`, `{"url":"%s","transport":"%s"},`
	}
	card = append(card, list...)
	for _, binding := range bindings {
		card = fmt.Appendf(card, item, origin+paths[binding], binding)
	}
	return append(card[:len(card)-1], "],"...)
}

// scheme is one security scheme as A2A 1.0 and 0.3 write it. ORIGIN stands for the agent's own.
type scheme struct{ current, older string }

const oauthFlows = `"flows":{"clientCredentials":{"tokenUrl":"ORIGIN/oauth/token","scopes":{"use":"Call the agent"}}}`

var schemes = []scheme{
	{}, {}, {},
	{`"apiKeySecurityScheme":{"location":"header","name":"X-API-Key"}`, `"type":"apiKey","in":"header","name":"X-API-Key"`},
	{`"httpAuthSecurityScheme":{"scheme":"Bearer"}`, `"type":"http","scheme":"Bearer"`},
	{`"httpAuthSecurityScheme":{"scheme":"Bearer","bearerFormat":"JWT"}`, `"type":"http","scheme":"Bearer","bearerFormat":"JWT"`},
	{`"oauth2SecurityScheme":{` + oauthFlows + `}`, `"type":"oauth2",` + oauthFlows},
	{
		`"openIdConnectSecurityScheme":{"openIdConnectUrl":"ORIGIN/.well-known/openid-configuration"}`,
		`"type":"openIdConnect","openIdConnectUrl":"ORIGIN/.well-known/openid-configuration"`,
	},
	{`"mtlsSecurityScheme":{}`, `"type":"mutualTLS"`},
}

func appendSecurity(card []byte, s scheme, origin string, current bool) []byte {
	if s == (scheme{}) {
		return card
	}
	members, requirement := s.current, `"securityRequirements":[{"schemes":{"main":{"list":[]}}}]`
	if !current {
		members, requirement = s.older, `"security":[{"main":[]}]`
	}
	return fmt.Appendf(card, `"securitySchemes":{"main":{%s}},%s,`, strings.ReplaceAll(members, "ORIGIN", origin), requirement)
}
