package card

import "slices"

// AuthType is a kind of authentication, as the auth filter names it.
type AuthType string

// The kinds of authentication.
const (
	AuthNone    AuthType = "none"
	AuthAPIKey  AuthType = "apiKey"
	AuthHTTP    AuthType = "http"
	AuthOAuth2  AuthType = "oauth2"
	AuthOpenID  AuthType = "openIdConnect"
	AuthMTLS    AuthType = "mtls"
	AuthUnknown AuthType = "unknown"
)

// AuthTypes holds every kind.
var AuthTypes = []AuthType{AuthNone, AuthAPIKey, AuthHTTP, AuthOAuth2, AuthOpenID, AuthMTLS, AuthUnknown}

// Auth tells a client what to bring.
type Auth struct {
	// Types lists each kind that the agent uses. It has AuthNone when nothing is
	// declared, or when an empty alternative is.
	Types   []AuthType `json:"types"`
	Schemes []Scheme   `json:"schemes,omitempty"`
	// Requirements are alternatives: meeting any one is enough.
	Requirements []Requirement `json:"requirements,omitempty"`
}

// Scheme is one declared way to authenticate.
type Scheme struct {
	Name        string   `json:"name"`
	Type        AuthType `json:"type"`
	Description string   `json:"description,omitempty"`
	// In (header, query or cookie) and Parameter place an API key.
	In        string `json:"in,omitempty"`
	Parameter string `json:"parameter,omitempty"`
	// HTTPScheme is the Authorization scheme, in lower case.
	HTTPScheme   string `json:"httpScheme,omitempty"`
	BearerFormat string `json:"bearerFormat,omitempty"`
	// MetadataURL is the OpenID Connect discovery document or the OAuth server metadata.
	MetadataURL string `json:"metadataUrl,omitempty"`
	Flows       []Flow `json:"flows,omitempty"`
}

// Flow is one OAuth 2.0 flow of a scheme.
type Flow struct {
	// Type is authorizationCode, clientCredentials, deviceCode, implicit or password.
	Type                   string  `json:"type"`
	AuthorizationURL       string  `json:"authorizationUrl,omitempty"`
	DeviceAuthorizationURL string  `json:"deviceAuthorizationUrl,omitempty"`
	TokenURL               string  `json:"tokenUrl,omitempty"`
	RefreshURL             string  `json:"refreshUrl,omitempty"`
	PKCERequired           bool    `json:"pkceRequired,omitzero"`
	Scopes                 []Scope `json:"scopes,omitempty"`
}

// Scope is a permission that a flow can grant.
type Scope struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Requirement is a set of schemes that are all needed. An empty one allows anonymous calls.
type Requirement struct {
	AllOf []SchemeUse `json:"allOf"`
}

func (r Requirement) isEmpty() bool { return len(r.AllOf) == 0 }

// AllowsAnonymous reports whether a client without credentials meets one of the alternatives, or there is none.
func AllowsAnonymous(alternatives []Requirement) bool {
	return len(alternatives) == 0 || slices.ContainsFunc(alternatives, Requirement.isEmpty)
}

// SchemeUse names a scheme and the scopes that it must carry.
type SchemeUse struct {
	Scheme string   `json:"scheme"`
	Scopes []string `json:"scopes,omitempty"`
}
