package card

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// declaredScheme is what requirements are checked against.
type declaredScheme struct {
	at       *node
	authType AuthType
	// scopes is nil unless the scheme lists them, as OAuth flows do.
	scopes     map[string]bool
	isRequired bool
}

// unreadableName stands for a scheme in a requirement that cannot be read, which must not pass for an empty one.
const unreadableName = "(unreadable)"

func (r *reader) auth(root *node) Auth {
	var auth Auth
	schemes := root.field("securitySchemes")
	r.expect(schemes, jsontree.Object)
	r.declareAll(&auth, schemes)
	r.checkUnread(schemes.unmarking())

	var legacyRequirements []Requirement
	if legacy := root.extra("authentication", "auth"); legacy.present() {
		r.used(legacy)
		if schemes.isEmpty() {
			r.add(codeLegacyAuth, legacy, "The member %s is not in A2A after 0.1, so current clients do not see it.", legacy)
			legacyRequirements = r.legacyAuth(&auth, legacy)
		} else {
			r.add(codeLegacyAuth, legacy.mark(markDropped), "The member %s is not in A2A after 0.1. securitySchemes was read instead.", legacy)
		}
	}
	if auth.Requirements = r.requirements(root); auth.Requirements == nil {
		auth.Requirements = legacyRequirements
	}
	return auth
}

func (r *reader) declareAll(auth *Auth, schemes *node) {
	if schemes.isEmpty() {
		return
	}
	all := schemes.children()
	if size(schemes.value) == 0 || schemes.field("type").is(jsontree.String) {
		all = slices.Values([]*node{schemes})
	}
	for n := range all {
		name := n.token
		if n == schemes || schemes.is(jsontree.Array) {
			name = r.nameFor(n)
		}
		r.declare(auth, n, r.scheme(name, n))
	}
}

// nameFor names a scheme that is not a member of a map.
func (r *reader) nameFor(n *node) string {
	name := n.extra("id", "schemeId")
	if authType, _ := authSpellings.find(n.field("type").scalar()); authType != AuthAPIKey {
		name = name.or(n.extra("name")) // an API key's name is its parameter
	}
	return r.freeName(cmp.Or(name.scalar(), n.field("type").or(n.field("scheme")).or(n).scalar(), "scheme"))
}

// freeName numbers a name that another scheme has.
func (r *reader) freeName(base string) string {
	if r.schemes[base] == nil {
		return base
	}
	return base + "-" + strconv.Itoa(len(r.schemes)+1)
}

func (r *reader) declare(auth *Auth, at *node, scheme Scheme) {
	declared := &declaredScheme{at: at, authType: scheme.Type, isRequired: r.isLegacyAuth}
	if scheme.Flows != nil {
		declared.scopes = map[string]bool{}
	}
	for _, flow := range scheme.Flows {
		for _, scope := range flow.Scopes {
			declared.scopes[scope.Name] = true
		}
	}
	r.schemes[scheme.Name] = declared
	if scheme.Type != AuthNone {
		auth.Schemes = append(auth.Schemes, scheme)
	}
}

// legacyAuth reads A2A 0.1's list of scheme names, and its home-made kin. Each scheme is an alternative.
func (r *reader) legacyAuth(auth *Auth, n *node) (alternatives []Requirement) {
	r.isLegacyAuth = true
	defer func() { r.isLegacyAuth = false }()
	isOptional := n.scalar() == "false" || strings.EqualFold(n.extra("required").scalar(), "false")
	isDemanded := strings.EqualFold(n.extra("required").scalar(), "true")

	listed := n.extra("schemes", "methods", "types").or(n)
	entries := []*node{listed}
	namesNoScheme := listed == n && !n.extra("type", "scheme").present()
	isByName := listed != n && listed.is(jsontree.Object)
	switch {
	case listed.isEmpty() && !isDemanded, isOptional && namesNoScheme:
		return nil
	case !listed.isEmpty() && (listed.is(jsontree.Array) || isByName):
		entries = slices.Collect(listed.children())
	}
	// Each scheme that shares the details beside the list holds a copy of them, so large ones go to the first alone.
	detailedNames := 8
	if n.present() && len(encode(n.value)) > 16<<10 {
		detailedNames = 1
	}
	for _, entry := range entries {
		word := entry.extra("type", "scheme", "method").or(entry).scalar()
		if word == "" && entry != listed && listed.is(jsontree.Object) {
			word = entry.token
		}
		authType, known := authSpellings.find(word)
		if !known {
			authType = AuthUnknown
		}
		// The details of a bare name are beside the list, which is read again for the first few alone.
		details := entry
		if !entry.is(jsontree.Object) && known && len(alternatives) < detailedNames {
			details = n
		}
		name := r.freeName(cmp.Or(word, "authentication"))
		r.declare(auth, entry, r.schemeOfType(name, authType, word, details.signedPart()))
		alternatives = append(alternatives, Requirement{AllOf: r.use([]SchemeUse{}, entry, name, nil)})
	}
	if isOptional {
		alternatives = append(alternatives, Requirement{AllOf: []SchemeUse{}})
	}
	return alternatives
}

// requirements reads the alternatives of a card or a skill.
func (r *reader) requirements(owner *node) (requirements []Requirement) {
	n, older := owner.field("securityRequirements"), owner.field("security")
	switch {
	case n.isEmpty() && !older.isEmpty() && r.generation == generation10:
		r.add(codeSchemeShape, older, `A2A 1.0 clients read "securityRequirements", not "security".`)
	case !n.isEmpty() && older.isEmpty() && r.generation != generation10:
		r.add(codeSchemeShape, n, `Clients before A2A 1.0 read "security", not "securityRequirements".`)
	}
	if n.isEmpty() {
		n = older
	} else if !older.isEmpty() {
		older.mark(markDropped)
	}
	for item := range r.items(n) {
		requirements = append(requirements, Requirement{AllOf: r.allOf(item, n != older)})
	}
	return requirements
}

func (r *reader) allOf(n *node, wantsWrapper bool) []SchemeUse {
	uses := []SchemeUse{}
	if !n.is(jsontree.Object) {
		r.wrongType(n, jsontree.Object)
		return r.use(uses, n, cmp.Or(n.value.Str(), unreadableName), nil)
	}
	passedOver := false
	for member := range n.children() {
		switch {
		// A 0.3 scheme may itself be called "schemes".
		case member.token == "schemes" && (r.schemes["schemes"] == nil || member.is(jsontree.Object)):
			uses = r.wrappedUses(uses, member)
		case wantsWrapper && member.unsigned:
			passedOver = true
		case wantsWrapper:
			r.add(codeSchemeShape, n, `The requirement lacks the "schemes" wrapper of A2A 1.0.`)
			fallthrough
		default:
			uses = r.use(uses, member, member.token, r.scopes(member))
		}
	}
	if passedOver && len(uses) == 0 {
		return r.use(uses, n, unreadableName, nil)
	}
	return uses
}

func (r *reader) wrappedUses(uses []SchemeUse, wrapper *node) []SchemeUse {
	r.expect(wrapper, jsontree.Object)
	if wrapper.scalar() != "" {
		return r.use(uses, wrapper, wrapper.scalar(), nil)
	}
	for n := range wrapper.children() {
		if wrapper.is(jsontree.Object) {
			uses = r.use(uses, n, n.token, r.scopes(n))
		} else {
			uses = r.use(uses, n, cmp.Or(n.scalar(), unreadableName), nil)
		}
	}
	return uses
}

func (r *reader) scopes(n *node) []string {
	if n.is(jsontree.Object) {
		n = n.field("list").or(n.extra("scopes"))
	}
	return r.words(n)
}

// use checks a scheme's name and scopes, and appends it unless it stands for no authentication.
func (r *reader) use(uses []SchemeUse, at *node, name string, scopes []string) []SchemeUse {
	declared := r.schemes[name]
	if declared == nil {
		r.add(codeUndeclaredScheme, at, "A requirement names the scheme %s, which is not declared.", quoted(name))
		return append(uses, SchemeUse{Scheme: name, Scopes: scopes})
	}
	if declared.isRequired = true; declared.authType == AuthNone {
		return uses
	}
	for _, scope := range scopes {
		if declared.scopes != nil && !declared.scopes[scope] {
			r.add(codeUndeclaredScope, at, "A requirement names the scope %s, which no flow of %s grants.", quoted(scope), quoted(name))
		}
	}
	return append(uses, SchemeUse{Scheme: name, Scopes: scopes})
}

// allRequirements returns the card's requirements and those of every skill.
func (c *Card) allRequirements() []Requirement {
	all := slices.Clone(c.Auth.Requirements)
	for _, skill := range c.Skills {
		all = append(all, skill.Requirements...)
	}
	return all
}

// finishAuth needs the skills, whose requirements count too.
func (r *reader) finishAuth(root *node, c *Card) {
	types := schemeTypes(*c)
	if len(types) == 0 && c.Capabilities.ExtendedAgentCard {
		r.add(codeOpenExtendedCard, root.field("capabilities").field(CapabilityExtended).or(root.field("supportsAuthenticatedExtendedCard")),
			"The card offers an extended card to authenticated clients, and declares no way to authenticate.")
	}
	isOpen := len(types) == 0 || slices.ContainsFunc(c.allRequirements(), Requirement.isEmpty)
	for _, authType := range AuthTypes {
		if _, used := types[authType]; used || isOpen && authType == AuthNone {
			c.Auth.Types = append(c.Auth.Types, authType)
		}
	}
	for _, scheme := range c.Auth.Schemes {
		if declared := r.schemes[scheme.Name]; !declared.isRequired {
			r.add(codeUnusedScheme, declared.at, "The scheme %s is declared, and nothing requires it.", quoted(scheme.Name))
		}
	}
}
