package card

import (
	"cmp"
	"net/url"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// The generations of card.
const (
	generation02 = "0.2"
	generation03 = "0.3"
	generation10 = "1.0"
)

// Origin is where a card was served, which decides the endpoints that are usable.
type Origin struct {
	// CardURL is nil when it is not known, as for a file.
	CardURL *url.URL
	// AllowsPrivate reports whether the operator has opened a private host or address. It may be nil.
	AllowsPrivate func(host string) bool
}

var cardFields = []string{
	"name", "description", "version", "provider", "documentationUrl", "iconUrl", "capabilities", "skills",
	"defaultInputModes", "defaultOutputModes", "supportedInterfaces", "securitySchemes", "securityRequirements", "signatures",
	"url", "protocolVersion", "preferredTransport", "additionalInterfaces", "security", "supportsAuthenticatedExtendedCard",
}

// reader holds what one reading has learnt so far.
type reader struct {
	report
	origin     Origin
	host       string
	generation string
	// explained holds the members outside the schema that were read.
	explained map[*jsontree.Value]bool
	// respellings holds the normal form of the values that have markRespelled.
	respellings map[*jsontree.Value]string
	skillIDs    map[*jsontree.Value]string
	ownModes    []byte
	schemes     map[string]*declaredScheme
	// authURLs holds the authentication URLs that were read, as written.
	authURLs map[string]bool
	// isLegacyAuth is set while reading schemes of A2A 0.1, which has no fields for their details.
	isLegacyAuth bool
}

// Read extracts what the card says, field by field, and reports each deviation.
// Where the signature holds, no unsigned member outside the schema is read.
// The signature's own findings follow the card's, cleared of credentials like them.
func (d *Document) Read(origin Origin, signature Signature, signatureFindings ...Finding) Reading {
	r := &reader{
		origin:      origin,
		explained:   map[*jsontree.Value]bool{},
		respellings: map[*jsontree.Value]string{},
		skillIDs:    map[*jsontree.Value]string{},
		schemes:     map[string]*declaredScheme{},
		authURLs:    map[string]bool{},
	}
	scrubber := scrubber{report: &r.report}
	if origin.CardURL != nil {
		r.host = HostOf(origin.CardURL.Host)
		scrubber.ofAddress = secretsIn(origin.CardURL.String())
	}
	var unsignedPaths []string
	if signature.Status.Holds() {
		unsignedPaths = signature.UnsignedPaths
	}
	root := newRoot(inNameOrder(d.Root), unsignedPaths)
	scrubber.scrub(root)
	if d.Duplicate != "" {
		r.keep(codeDuplicateName, scrubber.pointer(d.Duplicate), "An object has two members of this name.")
	}
	if d.BadUnicode {
		r.add(codeBadUnicode, root, "The card holds invalid UTF-8 or a lone surrogate, which was read as U+FFFD.")
	}
	root.marking = true
	card := r.card(root)

	findings := r.sorted()
	for i, finding := range findings {
		// A pointer may have been written before a later value showed that a name on its way is a secret.
		if scrubber.withoutRepeats(finding.Pointer) != finding.Pointer {
			findings[i].Pointer = scrubber.pointer(finding.Pointer)
		}
	}
	for _, finding := range signatureFindings {
		finding.Pointer = scrubber.pointer(finding.Pointer)
		finding.Message = scrubber.text(finding.Message)
		findings = append(findings, finding)
	}
	signature.Status = cmp.Or(signature.Status, Unsigned)
	reading := Reading{Card: card, Signature: scrubber.signature(signature), Findings: findings, SecretsDigest: scrubber.digest(), OwnModes: r.ownModes}
	r.account(root.value, &reading)
	return reading
}

func (r *reader) card(root *node) Card {
	r.generation = generationOf(root)
	if r.generation != generation10 {
		r.add(codeOldGeneration, root, "The card has the shape of A2A %s.", r.generation)
	}
	c := Card{
		Generation:       r.generation,
		Name:             cmp.Or(r.text(r.required(root.field("name"))), r.host, "Unnamed agent"),
		Description:      r.text(r.required(root.field("description"))),
		Version:          r.text(r.required(root.field("version"))),
		Provider:         r.provider(root.field("provider")),
		DocumentationURL: r.link(r.orInstead(root.field("documentationUrl"), root.extra("documentation", "docsUrl")), codeUnsafeURL),
		IconURL:          r.link(r.orInstead(root.field("iconUrl"), root.extra("logoUrl", "logo")), codeUnsafeURL),
		Interfaces:       r.interfaces(root),
		InputModes:       r.defaultModes(root, "defaultInputModes", "inputModes"),
		OutputModes:      r.defaultModes(root, "defaultOutputModes", "outputModes"),
		Auth:             r.auth(root),
	}
	r.checkStockText(root.field("name"), c.Name, stockNames)
	r.checkStockText(root.field("description"), c.Description, stockDescriptions)
	c.Skills = r.skills(root)
	c.Tags = r.allTags(root, c.Skills)
	c.Capabilities = r.capabilities(root)
	r.ownModes = ownModesOf(c.Skills)
	c.inheritModes()
	r.finishAuth(root, &c)
	r.checkMembers(root, cardFields...)
	return c
}

func generationOf(root *node) string {
	switch version := MajorMinor(root.field("protocolVersion").unmarking().scalar()); {
	case root.field("supportedInterfaces").present():
		return generation10
	case version == "0.1" || version == "0.2":
		return generation02
	case version != "" || root.field("preferredTransport").present() || root.field("additionalInterfaces").present():
		return generation03
	default:
		return generation02
	}
}

func (r *reader) provider(n *node) Provider {
	if !r.expect(n, jsontree.Object) {
		return Provider{Organization: n.scalar()}
	}
	provider := Provider{
		Organization: r.text(r.required(r.orInstead(n.field("organization"), n.extra("name", "organisation", "company")))),
		URL:          r.link(r.required(r.orInstead(n.field("url"), n.extra("website", "homepage"))), codeUnsafeURL),
	}
	r.checkMembers(n, "organization", "url")
	return provider
}
