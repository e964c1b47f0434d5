package wire

// Key is a property that agents can be filtered by. Its value is the query parameter's name.
type Key string

// The keys of index terms.
const (
	KeyTag             Key = "tag"
	KeySkill           Key = "skill"
	KeyCapability      Key = "capability"
	KeyInputMode       Key = "inputMode"
	KeyOutputMode      Key = "outputMode"
	KeyBinding         Key = "binding"
	KeyProtocolVersion Key = "protocolVersion"
	KeyAuth            Key = "auth"
	KeyExtension       Key = "extension"
	KeyProvider        Key = "provider"
	KeyDomain          Key = "domain"
	KeySignature       Key = "signature"
	KeyVersion         Key = "version"
	KeyDomainVerified  Key = "domainVerified"
	KeyHealth          Key = "health"
	KeyFeatured        Key = "featured"
	// KeyAudience says who may see an agent. No request can name it.
	KeyAudience Key = "audience"
)

// FilterKeys are the keys that a request may name.
var FilterKeys = []Key{
	KeyTag, KeySkill, KeyCapability, KeyInputMode, KeyOutputMode, KeyBinding, KeyProtocolVersion, KeyAuth,
	KeyExtension, KeyProvider, KeyDomain, KeySignature, KeyVersion, KeyDomainVerified, KeyHealth, KeyFeatured,
}
