package card

import (
	"iter"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// flags yields each capability under its name.
func (c *Capabilities) flags() iter.Seq2[string, *bool] {
	return func(yield func(string, *bool) bool) {
		_ = yield(capabilityStreaming, &c.Streaming) &&
			yield(capabilityPush, &c.PushNotifications) &&
			yield(capabilityExtended, &c.ExtendedAgentCard)
	}
}

func (r *reader) capabilities(root *node) Capabilities {
	n := r.required(root.field("capabilities"))
	r.expect(n, jsontree.Object)
	extended := r.orInstead(n.field(capabilityExtended).or(root.field("supportsAuthenticatedExtendedCard")),
		root.extra("supportsExtendedAgentCard").or(n.extra("supportsAuthenticatedExtendedCard", "supportsExtendedAgentCard")))
	c := Capabilities{
		Streaming:         r.flag(n.field(capabilityStreaming)),
		PushNotifications: r.flag(n.field(capabilityPush)),
		ExtendedAgentCard: r.flag(extended),
	}
	if n.is(jsontree.Array) {
		for item := range n.children() {
			for name, flag := range c.flags() {
				*flag = *flag || sameName(item.extra("name", "id").or(item).scalar(), name)
			}
		}
	}
	extensions := n.field("extensions")
	if misplaced := root.extra("extensions"); misplaced.is(jsontree.Array) {
		extensions = r.orInstead(extensions, misplaced)
	}
	for item := range r.items(extensions) {
		if extension := r.extension(item); extension.URI != "" {
			c.Extensions = append(c.Extensions, extension)
		}
	}
	r.checkMembers(n, capabilityStreaming, capabilityPush, capabilityExtended, "extensions", "stateTransitionHistory")
	return c
}

func (r *reader) extension(n *node) Extension {
	r.expect(n, jsontree.Object)
	if !n.is(jsontree.Object) {
		return Extension{URI: n.scalar()}
	}
	extension := Extension{
		URI:         r.text(r.required(r.orInstead(n.field("uri"), n.extra("url", "id")))),
		Description: r.text(n.field("description")),
		Required:    r.flag(n.field("required")),
	}
	r.checkMembers(n, "uri", "description", "required", "params")
	return extension
}
