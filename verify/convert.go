package verify

import (
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// convertedByPython returns a card as the resolver of the Python SDK 1.x rewrites it before parsing.
// Members of 0.3 count only where the card lacks those of 1.0.
func convertedByPython(content *jsontree.Value) *jsontree.Value {
	capabilities := content.Get("capabilities")
	if extended := content.Get("supportsAuthenticatedExtendedCard"); isSet(extended) && isTruthy(extended) && capabilities.Get("extendedAgentCard") == nil {
		content = with(content, "capabilities", with(capabilities, "extendedAgentCard", &jsontree.Value{Kind: jsontree.Bool, Text: "true"}))
	}
	if content.Get("supportedInterfaces") == nil && content.Get("url").Str() != "" {
		version := cmp.Or(content.Get("protocolVersion"), textValue("0.3.0"))
		content = withInterfaces(content, version, version)
	}
	content = mapMember(content, "securitySchemes", schemeAsV1)
	return withRequirements(mapMember(content, "skills", withRequirements))
}

// isLegacyToScript reports whether the JS resolver converts a card, given the legacyCompat option.
func isLegacyToScript(content *jsontree.Value) bool {
	return content.Get("url") != nil && len(itemsOf(content.Get("supportedInterfaces"))) == 0
}

// convertedByScript returns a card as the JS resolver's legacyCompat rewrites it, but for its security schemes.
// It reads the members of 0.3 alone.
func convertedByScript(content *jsontree.Value) *jsontree.Value {
	content = onlyFields(content, cardV03)
	capabilities := onlyFields(content.Get("capabilities"), cardV03.fields["capabilities"].shape)
	content = with(content, "capabilities", with(capabilities, "extendedAgentCard", content.Get("supportsAuthenticatedExtendedCard")))
	const legacyVersion = "0.3"
	content = withInterfaces(content, textValue(cmp.Or(content.Get("protocolVersion").Str(), legacyVersion)), textValue(legacyVersion))
	return withRequirements(mapMember(content, "skills", func(skill *jsontree.Value) *jsontree.Value {
		return withRequirements(onlyFields(skill, cardV03.fields["skills"].shape.each))
	}))
}

// withInterfaces gives a card the supportedInterfaces that its url and additionalInterfaces stand for.
func withInterfaces(content, mainVersion, otherVersion *jsontree.Value) *jsontree.Value {
	list := &jsontree.Value{Kind: jsontree.Array}
	add := func(url, binding, version *jsontree.Value) {
		item := with(nil, "url", url)
		item = with(item, "protocolBinding", binding)
		list.Items = append(list.Items, with(item, "protocolVersion", version))
	}
	add(content.Get("url"), cmp.Or(content.Get("preferredTransport"), textValue("JSONRPC")), mainVersion)
	for _, other := range itemsOf(content.Get("additionalInterfaces")) {
		add(other.Get("url"), other.Get("transport"), otherVersion)
	}
	return with(content, "supportedInterfaces", list)
}

// withRequirements gives a card or a skill the securityRequirements that its security stands for.
func withRequirements(owner *jsontree.Value) *jsontree.Value {
	security := owner.Get("security")
	if owner.Get("securityRequirements") != nil || !isSet(security) {
		return owner
	}
	asList := func(scopes *jsontree.Value) *jsontree.Value { return with(nil, "list", scopes) }
	return with(owner, "securityRequirements", mapChildren(security, func(requirement *jsontree.Value) *jsontree.Value {
		return with(nil, "schemes", mapChildren(requirement, asList))
	}))
}

func schemeAsV1(scheme *jsontree.Value) *jsontree.Value {
	kind, known := schemeKinds[scheme.Get("type").Str()]
	if !known {
		return scheme
	}
	if in := scheme.Get("in"); in != nil {
		scheme = with(scheme, "location", in)
	}
	return with(nil, kind.v1Name, scheme)
}

// withTypedSchemes keeps of each scheme what Python 0.3 reads for its type. It takes a
// scheme that has no type, or lacks what its type needs, for something else or for nothing.
func withTypedSchemes(content *jsontree.Value) *jsontree.Value {
	return mapMember(content, "securitySchemes", func(scheme *jsontree.Value) *jsontree.Value {
		typed := &jsontree.Value{Kind: jsontree.Object}
		kind, known := schemeKinds[scheme.Get("type").Str()]
		isAbsent := func(name string) bool { return scheme.Get(name) == nil }
		if !known || slices.ContainsFunc(kind.required, isAbsent) {
			return typed
		}
		for _, name := range slices.Concat(kind.required, kind.optional, []string{"type", "description"}) {
			typed = with(typed, name, scheme.Get(name))
		}
		return typed
	})
}
