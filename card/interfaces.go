package card

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

const maxInterfaces = 100

var (
	bindingSpellings = spellings[string]{
		BindingJSONRPC:  {"jsonrpc2", "jsonrpc2.0", "jsonrpc/2.0", "jsonrpc+http", "http+jsonrpc", "jsonrpc-http", "a2a-jsonrpc"},
		BindingHTTPJSON: {"http-json", "http/json", "https+json", "json+http", "rest", "http+rest", "http-rest", "rest+json"},
		BindingGRPC:     nil,
	}
	versionPattern = regexp.MustCompile(`^[vV]?(\d{1,3})(?:\.(\d{1,3})(?:[.+-].*)?)?$`)
)

// MajorMinor returns "0.3" for "0.3.0", and "" for what is no version.
func MajorMinor(version string) string {
	match := versionPattern.FindStringSubmatch(version)
	if match == nil {
		return ""
	}
	return match[1] + "." + cmp.Or(match[2], "0")
}

// offer is an interface as the card gives it. Its binding and version are empty where they are not stated.
type offer struct {
	address *node
	Interface
	// details is where the card gives the rest of the offer, or nil.
	details *node
}

// interfaces merges the endpoint fields of every generation, newest first.
func (r *reader) interfaces(root *node) []Interface {
	cardVersion := r.protocolVersion(root.field("protocolVersion"))
	if r.generation == generation10 {
		root.field("protocolVersion").mark(markDropped) // each interface has its own
	}
	if r.generation == generation03 {
		r.required(root.field("protocolVersion"))
	}
	offers := r.offers(root.field("supportedInterfaces"), true)
	for i := range offers {
		offers[i].ProtocolVersion = cmp.Or(offers[i].ProtocolVersion, cardVersion, generation10)
	}
	older := r.olderOffers(root, len(offers) > 0)
	for i := range older {
		older[i].ProtocolVersion = cmp.Or(older[i].ProtocolVersion, cardVersion)
	}
	if len(offers) > 0 && len(older) > 0 {
		r.add(codeMixedEndpoints, older[0].address, "The card has older endpoint fields beside supportedInterfaces. All were read, supportedInterfaces first.")
	}
	if offers = append(offers, older...); len(offers) > maxInterfaces {
		r.add(codeTooManyInterfaces, offers[maxInterfaces].address, "The card has %d interfaces, and only the first %d were read.", len(offers), maxInterfaces)
		for _, o := range offers[maxInterfaces:] {
			o.drop()
		}
		offers = offers[:maxInterfaces]
	}
	return r.usableInterfaces(root, offers)
}

func (r *reader) olderOffers(root *node, hasNewer bool) (offers []offer) {
	grouped := root.extra("interface")
	transport := r.orInstead(root.field("preferredTransport"), root.extra("protocolBinding").or(grouped.extra("preferredTransport")))
	preferred := r.binding(transport)
	if address := root.field("url"); !address.isEmpty() {
		offers = append(offers, offer{address: address, details: transport, Interface: Interface{Binding: preferred}})
	} else if hasNewer {
		transport.mark(markDropped)
	}
	offers = append(offers, r.offers(r.orInstead(root.field("additionalInterfaces"), grouped.extra("additionalInterfaces")), false)...)
	if n := root.extra("interfaces"); !n.isEmpty() {
		r.nonstandard(n, root.field("supportedInterfaces"))
		offers = append(offers, r.offers(n, false)...)
	}
	if hasNewer || len(offers) > 0 {
		return offers
	}
	n := root.extra("endpoint", "endpointUrl", "a2aEndpoint", "a2aUrl", "serviceUrl", "serviceEndpoint").or(root.extra("endpoints").extra("a2a", "jsonrpc"))
	if n.isEmpty() {
		return nil
	}
	r.nonstandard(n, root.field("url"))
	binding := cmp.Or(r.binding(n.extra("protocolBinding", "transport")), preferred)
	return []offer{{address: n.extra("url").or(n), Interface: Interface{Binding: binding}}}
}

func (r *reader) offers(n *node, isCurrent bool) (offers []offer) {
	// An object without an address of its own holds interfaces by binding.
	if n.is(jsontree.Object) && !n.field("url").present() {
		r.expect(n, jsontree.Array)
		for item := range n.children() {
			if item.present() && !item.unsigned {
				o := r.offer(item, false)
				standard, _ := bindingSpellings.find(item.token)
				o.Binding = cmp.Or(o.Binding, standard, item.token)
				offers = append(offers, o)
			}
		}
		return offers
	}
	for item := range r.items(n) {
		offers = append(offers, r.offer(item, isCurrent))
	}
	return offers
}

func (r *reader) offer(n *node, isCurrent bool) offer {
	if !r.expect(n, jsontree.Object) {
		return offer{address: n}
	}
	binding := n.field("transport").or(n.field("protocolBinding"))
	if isCurrent {
		binding = r.orInstead(n.field("protocolBinding"), n.field("transport"))
	}
	binding = r.required(r.orInstead(binding, n.extra("binding", "type", "protocol")))
	version := r.orInstead(n.field("protocolVersion"), n.extra("version"))
	if isCurrent {
		r.required(version)
	}
	o := offer{
		details:   n,
		address:   r.orInstead(n.field("url"), n.extra("baseUrl", "endpoint", "uri", "address")),
		Interface: Interface{Binding: r.binding(binding), ProtocolVersion: r.protocolVersion(version), Tenant: r.text(n.field("tenant"))},
	}
	r.checkMembers(n, "url", "protocolBinding", "protocolVersion", "tenant", "transport")
	return o
}

func (r *reader) binding(n *node) string {
	text := r.text(n)
	standard, isStandard := bindingSpellings.find(text)
	switch {
	case text == standard:
	case isStandard:
		r.add(codeBindingSpelling, n, "The binding %s was read as %s.", quoted(text), standard)
		return r.readAs(n, standard)
	default:
		r.add(codeCustomBinding, n, "The binding %s is not one of the standard three.", quoted(text))
	}
	return text
}

func (r *reader) protocolVersion(n *node) string {
	text := r.text(n)
	version := MajorMinor(text)
	if version == "" && text != "" {
		r.add(codeBadVersion, n, "The protocol version %s is not a version number, so the card's shape decides.", quoted(text))
	}
	return r.readAs(n, version)
}

func (r *reader) usableInterfaces(root *node, offers []offer) []Interface {
	usable := []Interface{}
	type rejection struct {
		at     *node
		reason string
	}
	var rejected []rejection
	for _, o := range offers {
		var fault string
		if o.URL, fault = r.endpoint(o.address, o.Binding); fault != "" {
			rejected = append(rejected, rejection{o.address, fault})
			o.drop()
		} else if !slices.ContainsFunc(usable, o.repeats) {
			o.Binding = cmp.Or(o.Binding, BindingJSONRPC)
			o.ProtocolVersion = cmp.Or(o.ProtocolVersion, min(r.generation, generation03))
			usable = append(usable, o.Interface)
		}
	}
	switch {
	case len(offers) == 0:
		r.add(codeNoEndpoint, root.field("supportedInterfaces").or(root.field("url")), "The card names no endpoint.")
	case len(usable) == 0:
		r.add(codeNoEndpoint, rejected[0].at, "The card's endpoint %s.", rejected[0].reason)
		rejected = rejected[1:]
	}
	for _, rejection := range rejected {
		r.add(codeUnusableEndpoint, rejection.at, "An endpoint %s. It is not offered to clients.", rejection.reason)
	}
	return usable
}

func (o offer) drop() {
	o.address.mark(markDropped)
	if o.details != nil {
		o.details.mark(markDropped)
	}
}

// repeats reports whether the offer states nothing that a listed interface lacks.
func (o offer) repeats(listed Interface) bool {
	return listed == Interface{
		URL:             o.URL,
		Binding:         cmp.Or(o.Binding, listed.Binding),
		ProtocolVersion: cmp.Or(o.ProtocolVersion, listed.ProtocolVersion),
		Tenant:          cmp.Or(o.Tenant, listed.Tenant),
	}
}

// StandardBinding returns the standard name of a binding, in whichever spelling it is given.
func StandardBinding(name string) (string, bool) { return bindingSpellings.find(name) }
