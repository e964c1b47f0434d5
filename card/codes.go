package card

// code is a kind of finding. Each is a row of docs/findings.md.
type code struct {
	name   string
	level  Level
	remedy string
}

var allCodes []code

func define(level Level, name, remedy string) code {
	c := code{name, level, remedy}
	allCodes = append(allCodes, c)
	return c
}

func (c code) at(pointer, message string) Finding {
	return Finding{Level: c.level, Code: c.name, Pointer: pointer, Message: message, Remedy: c.remedy}
}

// Refusals.
var (
	codeEmpty             = define(LevelError, "empty-document", "Serve the card's JSON at this address.")
	codeTooLarge          = define(LevelError, "too-large", "Shorten the card, and link to long documentation with documentationUrl.")
	codeTooDeep           = define(LevelError, "too-deep", "Flatten the nested values, or move them out of the card.")
	codeTooManySkills     = define(LevelError, "too-many-skills", "Merge skills, or split the agent into several cards.")
	codeTooManySignatures = define(LevelError, "too-many-signatures", "Remove the signatures of retired keys.")
	codeTooManyValues     = define(LevelError, "too-many-values", "Keep the values that clients would filter by, or split the agent into several cards.")
	codeHTMLPage          = define(LevelError, "html-page", "Serve the card's JSON at this address, ahead of any catch-all route or login page.")
	codeNotUTF8           = define(LevelError, "not-utf8", "Save the card as UTF-8.")
	codeNotJSON           = define(LevelError, "not-json", "Correct the syntax there. JSON allows no comments or trailing commas.")
	codeNotACard          = define(LevelError, "not-a-card", "Publish an A2A agent card, with a name, skills and supportedInterfaces.")
)

// The document and its fields.
var (
	codeDuplicateName       = define(LevelError, "duplicate-name", "Keep one of the members. Parsers disagree on which one counts.")
	codeCredential          = define(LevelError, "embedded-credential", "Revoke the credential, since it has been published, and remove it from the card.")
	codePossibleCredential  = define(LevelWarning, "possible-credential", "If it is a secret, revoke and remove it. If not, write a placeholder such as YOUR_API_KEY.")
	codeBadUnicode          = define(LevelWarning, "bad-unicode", "Save the card as UTF-8, without lone surrogates.")
	codeHiddenText          = define(LevelWarning, "hidden-characters", "Remove the characters. They can hide text from people.")
	codeMissingField        = define(LevelWarning, "missing-field", "Add the field. Strict clients refuse a card without it.")
	codeFieldSpelling       = define(LevelWarning, "field-spelling", "Use the schema's camelCase name.")
	codeConflictingSpelling = define(LevelWarning, "conflicting-spelling", "Keep the camelCase member alone. Clients disagree on which one counts.")
	codeNonstandardField    = define(LevelWarning, "nonstandard-field", "Move the value to the standard field, where clients look for it.")
	codeWrongType           = define(LevelWarning, "wrong-type", "Use the type that the schema gives.")
	codeNullField           = define(LevelNote, "null-field", "Leave the field out.")
	codeUnknownField        = define(LevelNote, "unknown-field", "Declare extra data as an extension, in capabilities.extensions.")
	codeUnsafeURL           = define(LevelWarning, "unsafe-url", "Give an absolute https URL.")
	codeModeSpelling        = define(LevelNote, "mode-not-media-type", "Give a media type, such as text/plain or application/json.")
	codeOldGeneration       = define(LevelNote, "old-generation", "Add supportedInterfaces, so that A2A 1.0 clients can find the endpoint.")
	codeTooManyInterfaces   = define(LevelWarning, "too-many-interfaces", "Keep one interface for each binding and version.")
	codeMoreFindings        = define(LevelNote, "more-findings", "Fix the findings shown, and check again.")
	codeNoSkills            = define(LevelWarning, "no-skills", "Describe at least one skill, so that the agent can be found.")
	codeDuplicateSkill      = define(LevelWarning, "duplicate-skill-id", "Give each skill an id of its own.")
	codeDefaultText         = define(LevelNote, "default-text", "Say what the agent does, in the words that people would search for.")
	codeCardTags            = define(LevelNote, "card-level-tags", "Put tags on the skills, where other registries look for them.")
)

// Endpoints.
var (
	codeNoEndpoint       = define(LevelError, "no-usable-endpoint", "Set supportedInterfaces[0].url (url, before A2A 1.0) to the agent's public address, then register again.")
	codeUnusableEndpoint = define(LevelWarning, "unusable-endpoint", "Give the agent's public address, or remove the interface.")
	codeURLUserName      = define(LevelWarning, "url-user-name", "Remove the user name, and declare a security scheme instead.")
	codeRelativeEndpoint = define(LevelWarning, "relative-endpoint", "Give an absolute URL. Most clients do not resolve a relative one.")
	codeInsecureEndpoint = define(LevelWarning, "insecure-endpoint", "Serve the endpoint over TLS.")
	codeMixedEndpoints   = define(LevelNote, "mixed-endpoint-fields", "Keep the older fields only while older clients need them, and keep them in step.")
	codeBindingSpelling  = define(LevelWarning, "binding-spelling", "Write JSONRPC, HTTP+JSON or GRPC, exactly.")
	codeCustomBinding    = define(LevelNote, "custom-binding", "Offer JSONRPC, HTTP+JSON or GRPC too, so that standard clients can connect.")
	codeBadVersion       = define(LevelWarning, "bad-protocol-version", "Give the A2A version as major.minor, such as 1.0.")
)

// Authentication.
var (
	codeLegacyAuth       = define(LevelWarning, "legacy-authentication", "Declare securitySchemes and securityRequirements instead.")
	codeSchemeShape      = define(LevelWarning, "security-shape", "Use the shape of the card's own A2A version. Strict clients refuse or ignore any other.")
	codeUnreadableScheme = define(LevelWarning, "unreadable-scheme", "Declare an API key, HTTP, OAuth 2.0, OpenID Connect or mutual TLS scheme.")
	codeUndeclaredScheme = define(LevelWarning, "undeclared-scheme", "Declare the scheme in securitySchemes, or correct its name.")
	codeUndeclaredScope  = define(LevelWarning, "undeclared-scope", "Add the scope to a flow of the scheme, or correct its name.")
	codeUnusedScheme     = define(LevelWarning, "unused-scheme", "Name the scheme in securityRequirements (security, before A2A 1.0), or remove it.")
	codeDeprecatedFlow   = define(LevelWarning, "deprecated-flow", "Use the authorization code flow with PKCE, or client credentials.")
	codeKeyInQuery       = define(LevelWarning, "api-key-in-query", "Take the key in a header.")
	codeInsecureAuthURL  = define(LevelWarning, "insecure-auth-url", "Serve it over HTTPS.")
	codeUnusableAuthURL  = define(LevelWarning, "unusable-auth-url", "Give an absolute https URL.")
	codeUnreadAuthURL    = define(LevelWarning, "unread-auth-url", "Give the scheme one type, with its URLs where that type has them.")
	codeOpenExtendedCard = define(LevelWarning, "extended-card-without-auth", "Declare a security scheme, or turn the extended card off.")
)
