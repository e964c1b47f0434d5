package card

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// entry is a value, or a group such as a skill that is added or removed as one.
type entry struct {
	name     string
	value    string
	children []entry
	// hash stands for the whole of a value that is cut.
	hash string
	// isDefault is set for the modes that a skill takes from the card.
	isDefault bool
}

func leaf(name, value string) entry { return entry{name: name, value: value} }

func list(name string, values []string) entry { return leaf(name, strings.Join(values, ", ")) }

func set(name string, values []string) entry { return list(name, slices.Sorted(slices.Values(values))) }

func group(collection, key string, children ...entry) entry {
	return entry{name: collection + "[" + shortKey(key) + "]", children: children}
}

func (e entry) isEmpty() bool { return e.value == "" && e.children == nil && !e.isDefault }

func (e entry) equals(other entry) bool {
	if e.name != other.name || e.value != other.value || e.hash != other.hash || e.isDefault != other.isDefault {
		return false
	}
	return slices.EqualFunc(e.children, other.children, entry.equals)
}

func (e entry) String() string {
	if e.isDefault {
		return withRemark(cmp.Or(e.value, "none"), "the default")
	}
	if e.children == nil {
		return e.value
	}
	var parts []string
	for _, child := range e.children {
		if !child.isEmpty() && !child.isDefault {
			parts = append(parts, child.name+": "+child.String())
		}
	}
	return strings.Join(parts, "; ")
}

// outline lists what a Card says. ownModes is that of its reading, and nil where it is not known.
func outline(c Card, ownModes []byte) []entry {
	entries := []entry{
		leaf("name", c.Name), leaf("description", c.Description), leaf("version", c.Version), leaf("generation", c.Generation),
		leaf("provider.organization", c.Provider.Organization), leaf("provider.url", c.Provider.URL),
		leaf("documentationUrl", c.DocumentationURL), leaf("iconUrl", c.IconURL), set("tags", tagsOutsideSkills(c)),
		list("inputModes", c.InputModes), list("outputModes", c.OutputModes),
	}
	entries = append(entries, outlineInterfaces(c)...)
	// The zero Card says nothing of capabilities, where a card says false.
	for name, flag := range c.Capabilities.flags() {
		if *flag || c.Name != "" {
			entries = append(entries, leaf("capabilities."+name, strconv.FormatBool(*flag)))
		}
	}
	entries = append(entries, outlineExtensions(c)...)
	entries = append(entries, list("auth.types", asStrings(c.Auth.Types...)), leaf("auth.requirements", describeRequirements(c.Auth.Requirements)))
	for _, scheme := range c.Auth.Schemes {
		entries = append(entries, outlineScheme(scheme))
	}
	outlineInputs, outlineOutputs := skillModes("inputModes", c.InputModes), skillModes("outputModes", c.OutputModes)
	for i, s := range c.Skills {
		inputs, outputs := outlineInputs(s.InputModes), outlineOutputs(s.OutputModes)
		if i < len(ownModes) {
			inputs.isDefault = ownModes[i]&ownInputModes == 0
			outputs.isDefault = ownModes[i]&ownOutputModes == 0
		}
		entries = append(entries, group("skills", s.ID,
			leaf("name", s.Name), leaf("description", s.Description), set("tags", s.Tags), leaf("examples", strings.Join(s.Examples, " | ")),
			inputs, outputs, leaf("requirements", describeRequirements(s.Requirements))))
	}
	return entries
}

// skillModes takes modes that equal the card's for the card's. Those are joined once, as a thousand skills can share them.
func skillModes(name string, defaults []string) func(modes []string) entry {
	shared := list(name, defaults)
	shared.isDefault = true
	return func(modes []string) entry {
		if modes == nil || slices.Equal(modes, defaults) {
			return shared
		}
		return list(name, modes)
	}
}

func outlineInterfaces(c Card) (entries []entry) {
	for _, i := range c.Interfaces {
		entries = append(entries, group("interfaces", i.Binding, leaf("url", i.URL), leaf("protocolVersion", i.ProtocolVersion), leaf("tenant", i.Tenant)))
	}
	return entries
}

func outlineExtensions(c Card) (entries []entry) {
	for _, e := range c.Capabilities.Extensions {
		entries = append(entries, group("capabilities.extensions", e.URI, leaf("required", strconv.FormatBool(e.Required)), leaf("description", e.Description)))
	}
	return entries
}

// outlineExtras leaves out those that the other side may have folded.
func outlineExtras(extras, others []Extra) (entries []entry) {
	last := len(others) - 1
	isCut := last > 0 && others[last].Path == foldedExtraPath
	for _, extra := range extras {
		if isCut && extra.Path != foldedExtraPath && extra.Path > others[last-1].Path {
			continue
		}
		entries = append(entries, entry{name: extra.Path, value: extra.Value, hash: extra.Hash})
	}
	return entries
}

func outlineSignature(s Signature) []entry {
	return []entry{
		leaf("signature.status", string(s.Status)), leaf("signature.keySource", string(s.KeySource)), leaf("signature.form", s.Form),
		leaf("signature.algorithm", s.Algorithm), leaf("signature.keyId", s.KeyID), leaf("signature.keyUrl", s.KeyURL),
		leaf("signature.keyThumbprint", s.KeyThumbprint), set("signature.unsignedPaths", s.UnsignedPaths),
	}
}

func outlineScheme(s Scheme) entry {
	fields := []entry{
		leaf("type", string(s.Type)), leaf("description", s.Description), leaf("in", s.In), leaf("parameter", s.Parameter),
		leaf("httpScheme", s.HTTPScheme), leaf("bearerFormat", s.BearerFormat), leaf("metadataUrl", s.MetadataURL),
	}
	for _, f := range s.Flows {
		scopes := make([]string, len(f.Scopes))
		for i, scope := range f.Scopes {
			scopes[i] = withRemark(scope.Name, scope.Description)
		}
		fields = append(fields, group("flows", f.Type,
			leaf("authorizationUrl", f.AuthorizationURL), leaf("deviceAuthorizationUrl", f.DeviceAuthorizationURL),
			leaf("tokenUrl", f.TokenURL), leaf("refreshUrl", f.RefreshURL),
			leaf("pkceRequired", strconv.FormatBool(f.PKCERequired)), list("scopes", scopes)))
	}
	return group("auth.schemes", s.Name, fields...)
}

func withRemark(text, remark string) string {
	if remark == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, remark)
}

func describeRequirements(requirements []Requirement) string {
	alternatives := make([]string, len(requirements))
	for i, requirement := range requirements {
		uses := make([]string, len(requirement.AllOf))
		for j, use := range requirement.AllOf {
			uses[j] = withRemark(use.Scheme, strings.Join(use.Scopes, ", "))
		}
		alternatives[i] = cmp.Or(strings.Join(uses, " and "), "no authentication")
	}
	return strings.Join(alternatives, " or ")
}

// tagsOutsideSkills compares spellings as they are, since normalising would cost more than the rest of a diff.
func tagsOutsideSkills(c Card) []string {
	onSkill := map[string]bool{}
	for _, skill := range c.Skills {
		for _, tag := range skill.Tags {
			onSkill[tag] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Tags), func(tag string) bool { return onSkill[tag] })
}
