package snippet

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

const maxExampleLength = 300

// call is what the templates need to know. Its text has been through card.Plain.
type call struct {
	Binding    string
	REST, GRPC bool
	// Legacy is set before 1.0. The SDKs speak to such an agent as 0.3.
	Legacy          bool
	Version, Tenant string
	// URL is host:port for gRPC, and SendURL is where the message is posted.
	URL, SendURL string
	Plaintext    bool
	Text         string
	Extensions   string
	credentials
}

func newCall(agent card.Card, endpoint card.Interface) (*call, error) {
	c := &call{
		Binding: endpoint.Binding,
		REST:    endpoint.Binding == card.BindingHTTPJSON,
		GRPC:    endpoint.Binding == card.BindingGRPC,
		Legacy:  strings.HasPrefix(endpoint.ProtocolVersion, "0."),
		Version: cmp.Or(card.Plain(endpoint.ProtocolVersion), "1.0"),
		Tenant:  card.Plain(endpoint.Tenant),
		URL:     card.Plain(endpoint.URL),
	}
	if c.Legacy {
		if c.Version != "0.3" {
			c.note("This interface is older than A2A 0.3. The snippets speak 0.3, which it may not understand.")
		}
		c.Version = "0.3"
		c.Tenant = ""
	}
	if err := c.locate(); err != nil {
		return nil, fmt.Errorf("reading the endpoint's address: %w", err)
	}
	skill := exampleSkill(agent.Skills)
	c.Text = card.Cut(card.Plain(skill.Examples[0]), maxExampleLength)
	if len(skill.InputModes) > 0 && !takesText(skill) {
		c.note("The snippets send plain text, which the card does not list as an input of this skill.")
	}
	var required []string
	for _, extension := range agent.Capabilities.Extensions {
		if extension.Required {
			required = append(required, card.Plain(extension.URI))
		}
	}
	if c.Extensions = strings.Join(required, ", "); c.Extensions != "" {
		c.note("The agent requires extensions. The snippets ask for them, and you must add whatever data they call for.")
	}
	c.authenticate(agent.Auth, skill, c.GRPC)
	c.ClientCertificate = c.ClientCertificate && !c.Plaintext
	if c.Plaintext {
		c.note("This endpoint is not encrypted: anyone on the way can read the message and any credentials.")
	}
	return c, nil
}

func (c *call) locate() error {
	address := strings.TrimPrefix(c.URL, "dns:///")
	if !strings.Contains(address, "://") {
		address = "grpc://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return err
	}
	c.Plaintext = u.Scheme == "http"
	c.SendURL = c.URL
	switch {
	case c.GRPC && c.Plaintext:
		c.URL = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))
	case c.GRPC:
		c.URL = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
	case c.REST && c.Legacy:
		c.SendURL = u.JoinPath("v1", "message:send").String()
	case c.REST:
		c.SendURL = u.JoinPath(url.PathEscape(c.Tenant), "message:send").String()
	}
	return nil
}

func takesText(skill card.Skill) bool {
	return slices.ContainsFunc(skill.InputModes, func(mode string) bool { return strings.HasPrefix(mode, "text") || mode == "*/*" })
}

// exampleSkill returns a skill with an example, and prefers one that takes text.
func exampleSkill(skills []card.Skill) card.Skill {
	hasExample := func(skill card.Skill) bool { return len(skill.Examples) > 0 }
	if i := slices.IndexFunc(skills, func(skill card.Skill) bool { return hasExample(skill) && takesText(skill) }); i >= 0 {
		return skills[i]
	}
	if i := slices.IndexFunc(skills, hasExample); i >= 0 {
		return skills[i]
	}
	return card.Skill{Examples: []string{"Hello. What can you do?"}}
}

// ExtensionsHeader is the header's name in the call's protocol version.
func (c *call) ExtensionsHeader() string {
	if c.Legacy {
		return "X-A2A-Extensions"
	}
	return "A2A-Extensions"
}

// HasParameters reports whether an SDK's call needs headers of its own.
func (c *call) HasParameters() bool { return len(c.Headers) > 0 || c.Extensions != "" }

// NeedsHTTPClient reports whether the credentials are of a kind that an SDK's own HTTP client cannot send.
func (c *call) NeedsHTTPClient() bool { return !c.GRPC && (c.ClientCertificate || len(c.Query) > 0) }
