package card

import (
	"iter"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// The capabilities, as cards and the capability filter name them.
const (
	CapabilityStreaming = "streaming"
	CapabilityPush      = "pushNotifications"
	CapabilityExtended  = "extendedAgentCard"
)

// Names returns the capabilities that are set.
func (c Capabilities) Names() (names []string) {
	for name, flag := range c.flags() {
		if *flag {
			names = append(names, name)
		}
	}
	return names
}

// flags yields each capability under its name.
func (c *Capabilities) flags() iter.Seq2[string, *bool] {
	return func(yield func(string, *bool) bool) {
		_ = yield(CapabilityStreaming, &c.Streaming) &&
			yield(CapabilityPush, &c.PushNotifications) &&
			yield(CapabilityExtended, &c.ExtendedAgentCard)
	}
}

func (c *Capabilities) flagNamed(spelling string) *bool {
	for name, flag := range c.flags() {
		if SameName(spelling, name) {
			return flag
		}
	}
	return nil
}

func (r *reader) capabilities(root *node) Capabilities {
	n := r.required(root.field("capabilities"))
	r.expect(n, jsontree.Object)
	extended := r.orInstead(n.field(CapabilityExtended).or(root.field("supportsAuthenticatedExtendedCard")),
		root.extra("supportsExtendedAgentCard").or(n.extra("supportsAuthenticatedExtendedCard", "supportsExtendedAgentCard")))
	c := Capabilities{
		Streaming:         r.flag(n.field(CapabilityStreaming)),
		PushNotifications: r.flag(n.field(CapabilityPush)),
		ExtendedAgentCard: r.flag(extended),
	}
	if n.is(jsontree.Array) {
		for item := range n.children() {
			if flag := c.flagNamed(item.extra("name", "id").or(item).scalar()); flag != nil {
				*flag = true
			} else {
				item.mark(markDropped)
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
		} else {
			item.mark(markDropped)
		}
	}
	r.checkMembers(n, CapabilityStreaming, CapabilityPush, CapabilityExtended, "extensions", "stateTransitionHistory")
	return c
}

func (r *reader) extension(n *node) Extension {
	if !r.expect(n, jsontree.Object) {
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
