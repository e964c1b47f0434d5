package card

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The kinds of Difference.
const (
	DiffAdded   = "added"
	DiffRemoved = "removed"
	DiffChanged = "changed"
)

// Difference is one field that two versions disagree on.
type Difference struct {
	// Path is for people: skills[tides].description.
	Path string `json:"path"`
	// Kind is added, removed or changed.
	Kind   string `json:"kind"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Diff compares two versions field by field. With a zero before, it lists the new card.
func Diff(before, after Reading) []Difference {
	return compare([]Difference{}, "", outline(before), outline(after))
}

// entry is a value, or a group such as a skill that is added or removed as one.
type entry struct {
	name     string
	value    string
	children []entry
}

func leaf(name, value string) entry { return entry{name: name, value: value} }

func list(name string, values []string) entry { return leaf(name, strings.Join(values, ", ")) }

func group(collection, key string, children ...entry) entry {
	return entry{name: collection + "[" + Cut(key, 100) + "]", children: children}
}

// present drops the empty values, and numbers the groups that share a name.
func present(entries []entry) []entry {
	kept := make([]entry, 0, len(entries))
	counts := map[string]int{}
	for _, e := range entries {
		if e.value == "" && e.children == nil {
			continue
		}
		if counts[e.name]++; counts[e.name] > 1 {
			e.name += "#" + strconv.Itoa(counts[e.name])
		}
		kept = append(kept, e)
	}
	return kept
}

func (e entry) String() string {
	if e.children == nil {
		return e.value
	}
	var parts []string
	for _, child := range present(e.children) {
		parts = append(parts, child.name+": "+child.String())
	}
	return strings.Join(parts, "; ")
}

func compare(rows []Difference, prefix string, before, after []entry) []Difference {
	before = present(before)
	unmatched := make(map[string]entry, len(before))
	for _, e := range before {
		unmatched[e.name] = e
	}
	for _, e := range present(after) {
		old, found := unmatched[e.name]
		delete(unmatched, e.name)
		switch {
		case !found:
			rows = append(rows, Difference{Path: prefix + e.name, Kind: DiffAdded, After: e.String()})
		case e.children != nil:
			rows = compare(rows, prefix+e.name+".", old.children, e.children)
		case e.value != old.value:
			rows = append(rows, Difference{Path: prefix + e.name, Kind: DiffChanged, Before: old.value, After: e.value})
		}
	}
	for _, e := range before {
		if _, removed := unmatched[e.name]; removed {
			rows = append(rows, Difference{Path: prefix + e.name, Kind: DiffRemoved, Before: e.String()})
		}
	}
	return rows
}

func outline(r Reading) []entry {
	c := r.Card
	entries := []entry{
		leaf("name", c.Name), leaf("description", c.Description), leaf("version", c.Version), leaf("generation", c.Generation),
		leaf("provider.organization", c.Provider.Organization), leaf("provider.url", c.Provider.URL),
		leaf("documentationUrl", c.DocumentationURL), leaf("iconUrl", c.IconURL), list("tags", tagsOutsideSkills(c)),
		list("inputModes", c.InputModes), list("outputModes", c.OutputModes),
	}
	if len(c.Interfaces) > 0 {
		entries = append(entries, leaf("preferredBinding", c.Interfaces[0].Binding))
	}
	for _, i := range c.Interfaces {
		entries = append(entries, group("interfaces", i.Binding, leaf("url", i.URL), leaf("protocolVersion", i.ProtocolVersion), leaf("tenant", i.Tenant)))
	}
	// The zero Reading says nothing of capabilities, where a card says false.
	for name, flag := range c.Capabilities.flags() {
		if *flag || c.Name != "" {
			entries = append(entries, leaf("capabilities."+name, strconv.FormatBool(*flag)))
		}
	}
	for _, e := range c.Capabilities.Extensions {
		entries = append(entries, group("capabilities.extensions", e.URI, leaf("required", strconv.FormatBool(e.Required)), leaf("description", e.Description)))
	}
	entries = append(entries, list("auth.types", asStrings(c.Auth.Types...)), leaf("auth.requirements", describeRequirements(c.Auth.Requirements)))
	for _, scheme := range c.Auth.Schemes {
		entries = append(entries, outlineScheme(scheme))
	}
	for _, s := range c.Skills {
		entries = append(entries, group("skills", s.ID,
			leaf("name", s.Name), leaf("description", s.Description), list("tags", s.Tags), leaf("examples", strings.Join(s.Examples, " | ")),
			list("inputModes", unlessDefault(s.InputModes, c.InputModes)), list("outputModes", unlessDefault(s.OutputModes, c.OutputModes)),
			leaf("requirements", describeRequirements(s.Requirements))))
	}
	s := r.Signature
	return append(entries,
		leaf("signature.status", string(s.Status)), leaf("signature.keySource", string(s.KeySource)), leaf("signature.form", s.Form),
		leaf("signature.algorithm", s.Algorithm), leaf("signature.keyId", s.KeyID), leaf("signature.keyUrl", s.KeyURL),
		leaf("signature.keyThumbprint", s.KeyThumbprint), list("signature.unsignedPaths", slices.Sorted(slices.Values(s.UnsignedPaths))))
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

// unlessDefault keeps a change of the card's modes from showing again on every skill.
func unlessDefault(modes, defaults []string) []string {
	if slices.Equal(modes, defaults) {
		return nil
	}
	return modes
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
