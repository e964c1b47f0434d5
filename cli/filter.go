package cli

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/client/wire"
)

// The variables have a prefix, since AGENTDEX_TAG and AGENTDEX_VERSION often name an image.
type filterFlags struct {
	Tag             []string `sep:"none" env:"AGENTDEX_FILTER_TAG" help:"A tag."`
	Skill           []string `sep:"none" env:"AGENTDEX_FILTER_SKILL" placeholder:"ID" help:"A skill's id."`
	Capability      []string `sep:"none" env:"AGENTDEX_FILTER_CAPABILITY" placeholder:"NAME" help:"streaming, pushNotifications or extendedAgentCard."`
	InputMode       []string `sep:"none" env:"AGENTDEX_FILTER_INPUT_MODE" placeholder:"TYPE" help:"A media type that it takes."`
	OutputMode      []string `sep:"none" env:"AGENTDEX_FILTER_OUTPUT_MODE" placeholder:"TYPE" help:"A media type that it gives."`
	Binding         []string `sep:"none" env:"AGENTDEX_FILTER_BINDING" placeholder:"NAME" help:"JSONRPC, HTTP+JSON, GRPC or a custom one."`
	ProtocolVersion []string `sep:"none" env:"AGENTDEX_FILTER_PROTOCOL_VERSION" placeholder:"N.N" help:"A version of A2A, such as 1.0."`
	Auth            []string `sep:"none" env:"AGENTDEX_FILTER_AUTH" placeholder:"TYPE" help:"none, apiKey, http, oauth2, openIdConnect or mtls."`
	Extension       []string `sep:"none" env:"AGENTDEX_FILTER_EXTENSION" placeholder:"URI" help:"An extension. Commas are part of it."`
	Provider        []string `sep:"none" env:"AGENTDEX_FILTER_PROVIDER" placeholder:"NAME" help:"An organisation. Commas are part of it."`
	Domain          []string `sep:"none" env:"AGENTDEX_FILTER_DOMAIN" placeholder:"HOST" help:"The card's host."`
	Signature       []string `sep:"none" env:"AGENTDEX_FILTER_SIGNATURE" placeholder:"STATUS" help:"verified, partial, unsigned or unverifiable."`
	AgentVersion    []string `sep:"none" env:"AGENTDEX_FILTER_AGENT_VERSION" aliases:"version" placeholder:"TEXT" help:"The agent's own version."`
	Health          []string `sep:"none" env:"AGENTDEX_FILTER_HEALTH" placeholder:"STATE" help:"reachable, protected, not-a2a, unreachable or unknown."`
	DomainVerified  *bool    `negatable:"" env:"AGENTDEX_FILTER_DOMAIN_VERIFIED" help:"Its owner has proved the domain."`
	Featured        *bool    `negatable:"" env:"AGENTDEX_FILTER_FEATURED" help:"A curator has featured it."`
}

// query writes a space as %20, since the registry reads some pluses as themselves.
func (f *filterFlags) query() string {
	flag := func(value *bool) []string {
		if value == nil {
			return nil
		}
		return []string{strconv.FormatBool(*value)}
	}
	filters := map[wire.Key][]string{
		wire.KeyTag: f.Tag, wire.KeySkill: f.Skill, wire.KeyCapability: f.Capability, wire.KeyInputMode: f.InputMode,
		wire.KeyOutputMode: f.OutputMode, wire.KeyBinding: f.Binding, wire.KeyProtocolVersion: f.ProtocolVersion,
		wire.KeyAuth: f.Auth, wire.KeyExtension: f.Extension, wire.KeyProvider: f.Provider, wire.KeyDomain: f.Domain,
		wire.KeySignature: f.Signature, wire.KeyVersion: f.AgentVersion, wire.KeyHealth: f.Health,
		wire.KeyDomainVerified: flag(f.DomainVerified), wire.KeyFeatured: flag(f.Featured),
	}
	values := url.Values{}
	for key, each := range filters {
		values[string(key)] = each
	}
	return strings.ReplaceAll(values.Encode(), "+", "%20")
}

// addFilter edits a request of the generated client, which has a type of parameters for each route.
func (f *filterFlags) addFilter(_ context.Context, request *http.Request) error {
	request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+f.query(), "&")
	return nil
}
