// Package card reads any generation of A2A agent card into one model, and derives
// findings, index terms and differences from it. It does no I/O.
package card

// Revision numbers the reader and the verifier. Raise it when the same bytes
// would read differently, so that stored versions are derived again.
const Revision = 3

// Card is what a card says, whatever its generation.
// Slices without omitempty are never nil, so they encode as [].
type Card struct {
	// Generation is "0.2" (for 0.1 too), "0.3" or "1.0".
	Generation       string   `json:"generation,omitempty"`
	Name             string   `json:"name"`
	Description      string   `json:"description"`
	Version          string   `json:"version"`
	Provider         Provider `json:"provider"`
	DocumentationURL string   `json:"documentationUrl,omitempty"`
	IconURL          string   `json:"iconUrl,omitempty"`
	// Tags are those of the card and of every skill, each once, in the publisher's spelling.
	Tags   []string `json:"tags"`
	Skills []Skill  `json:"skills"`
	// Interfaces are the usable endpoints, the preferred one first.
	Interfaces   []Interface  `json:"interfaces"`
	Capabilities Capabilities `json:"capabilities"`
	InputModes   []string     `json:"inputModes,omitempty"`
	OutputModes  []string     `json:"outputModes,omitempty"`
	Auth         Auth         `json:"auth"`
}

// Provider is who the card says runs the agent.
type Provider struct {
	Organization string `json:"organization,omitempty"`
	URL          string `json:"url,omitempty"`
}

// Skill is one thing that an agent does. Modes fall back to the card's defaults.
type Skill struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Examples    []string `json:"examples,omitempty"`
	InputModes  []string `json:"inputModes,omitempty"`
	OutputModes []string `json:"outputModes,omitempty"`
	// Requirements are the skill's own; without any, the card's apply.
	Requirements []Requirement `json:"requirements,omitempty"`
}

// The standard protocol bindings. A custom binding keeps its own name.
const (
	BindingJSONRPC  = "JSONRPC"
	BindingHTTPJSON = "HTTP+JSON"
	BindingGRPC     = "GRPC"
)

// Interface is one way to reach an agent.
type Interface struct {
	URL     string `json:"url"`
	Binding string `json:"binding"`
	// ProtocolVersion is major.minor.
	ProtocolVersion string `json:"protocolVersion"`
	Tenant          string `json:"tenant"`
}

// Capabilities are the optional parts of the protocol that an agent supports.
type Capabilities struct {
	Streaming         bool        `json:"streaming"`
	PushNotifications bool        `json:"pushNotifications"`
	ExtendedAgentCard bool        `json:"extendedAgentCard"`
	Extensions        []Extension `json:"extensions,omitempty"`
}

// Extension is a protocol extension that an agent supports or demands.
type Extension struct {
	URI         string `json:"uri"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitzero"`
}

// Reading is everything that is derived from one version's bytes.
type Reading struct {
	Card      Card      `json:"card"`
	Signature Signature `json:"signature"`
	Findings  []Finding `json:"findings"`
	// SecretsDigest is set where the card holds likely secrets, and changes with them. It is never shown.
	SecretsDigest string `json:"secretsDigest,omitempty"`

	// The rest is stored, and shown only through Diff. A reading of a Revision before 3 has none of it.

	// Substance is a hash of all that the card says but its signatures and Extras.
	// Key order, white space, and the order of skills and of tags do not change it.
	Substance string `json:"substance,omitempty"`
	// Extras are the members outside the schema that the reader does not take, sorted by path.
	Extras []Extra `json:"extras,omitempty"`
	// Dropped are the values within Substance that the Card leaves out, such as an extension's params.
	Dropped     []Extra      `json:"dropped,omitempty"`
	Respellings []Respelling `json:"respellings,omitempty"`
	// OwnModes says for each skill which modes it states itself: ownInputModes, ownOutputModes or both.
	OwnModes []byte `json:"ownModes,omitempty"`
}
