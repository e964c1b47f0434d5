package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// maxPathBytes bounds the unsigned paths of one card. A long name above many
// unsigned members would otherwise make them grow with the square of the card.
const maxPathBytes = 4 << 20

// place is where a value stands in a card.
type place struct {
	name     string // of the member; "" for an array item
	parent   *shape
	unsigned bool // a value above it is outside the payload
	role     role
}

// role is what a string in some place would mean to a client.
type role uint8

const (
	roleOther role = iota
	roleEndpoint
	roleScheme
	roleRequirement
)

// coverage is what a payload leaves unsigned in a card, and whether that matters.
type coverage struct {
	paths []string
	// problem, if any, keeps a signature that holds from being verified.
	problem *problem
	notes   []*problem
}

// survey walks a card in name order, so that the order of its members changes no finding.
type survey struct {
	omitted   omissions
	pointer   []byte
	paths     []string
	pathBytes int
	signed    map[address]bool
	// The first of each fault.
	respelled, endpoint, schemeURL, content, requirement *problem
}

type address struct {
	role role
	url  string
}

// cover reports what p leaves unsigned in content.
func cover(content *jsontree.Value, p *payload) coverage {
	if len(p.omitted) == 0 {
		return coverage{}
	}
	s := survey{omitted: p.omitted, signed: map[address]bool{}}
	s.walk(content, anyCard, place{}, s.noteSigned)
	s.walk(content, anyCard, place{}, s.noteUnsigned)
	slices.Sort(s.paths)

	var overflow *problem
	if s.pathBytes > maxPathBytes {
		s.paths = nil
		overflow = tooCostly.at("", "the paths of the unsigned members take more than %d MiB", maxPathBytes>>20)
	}
	notes := slices.DeleteFunc([]*problem{s.content, s.requirement}, func(p *problem) bool { return p == nil })
	return coverage{paths: s.paths, problem: cmp.Or(s.respelled, s.endpoint, overflow, s.schemeURL), notes: notes}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// walk visits everything below v, with s.pointer at the value visited.
func (s *survey) walk(v *jsontree.Value, of *shape, at place, visit func(*jsontree.Value, place)) {
	depth := len(s.pointer)
	enter := func(child *jsontree.Value, childShape *shape, childAt place) {
		childAt.unsigned = at.unsigned
		visit(child, childAt)
		childAt.unsigned = at.unsigned || s.omitted[child]
		s.walk(child, childShape, childAt, visit)
	}
	for i, item := range v.Items {
		s.pointer = strconv.AppendInt(append(s.pointer[:depth], '/'), int64(i), 10)
		enter(item, of.item(), place{role: at.role})
	}
	for _, m := range sortedMembers(v, strings.Compare) {
		s.pointer = append(append(s.pointer[:depth], '/'), pointerEscapes.Replace(m.Name)...)
		field, _ := of.member(m.Name)
		enter(m.Value, field.shape, place{name: m.Name, parent: of, role: memberRole(at.role, of, m.Name)})
	}
	s.pointer = s.pointer[:depth]
}

func memberRole(parent role, of *shape, name string) role {
	top := of == anyCard
	isRequirements := name == "security" || name == "securityRequirements"
	isInterfaces := name == "supportedInterfaces" || name == "additionalInterfaces"
	switch {
	case isRequirements && (top || of == anySkill), parent == roleRequirement:
		return roleRequirement
	case top && name == "securitySchemes", parent == roleScheme:
		return roleScheme
	case top && isInterfaces, name == "url" && (top || parent == roleEndpoint):
		return roleEndpoint
	}
	return roleOther
}

// addressAt returns the endpoint or the security scheme's URL that v is, if it is one.
func addressAt(v *jsontree.Value, at place) (address, bool) {
	text := v.Str()
	if text == "" || (at.role != roleEndpoint && at.role != roleScheme) {
		return address{}, false
	}
	scheme, _, absolute := strings.Cut(strings.TrimSpace(text), "://")
	looksLikeURL := absolute && !strings.Contains(scheme, " ")
	isNamedURL := strings.HasSuffix(strings.ToLower(at.name), "url")
	return address{at.role, text}, looksLikeURL || isNamedURL || at.role == roleEndpoint
}

func (s *survey) noteSigned(v *jsontree.Value, at place) {
	if a, ok := addressAt(v, at); ok && !at.unsigned && !s.omitted[v] {
		s.signed[a] = true
	}
}

func (s *survey) noteUnsigned(v *jsontree.Value, at place) {
	if !at.unsigned {
		if !s.omitted[v] {
			return
		}
		if s.pathBytes += len(s.pointer); s.pathBytes <= maxPathBytes {
			s.paths = append(s.paths, string(s.pointer))
		}
	}
	if s.respelled == nil {
		if field := at.parent.respelled(at.name); field != "" {
			s.respelled = respelledField.at(string(s.pointer), "the unsigned member %q respells %s, and some parsers would read it instead", clip(at.name), field)
		}
	}
	if a, ok := addressAt(v, at); ok && !s.signed[a] {
		if a.role == roleEndpoint && s.endpoint == nil {
			s.endpoint = unsignedEndpoint.at(string(s.pointer), "an endpoint is outside the signature and equals no signed one")
		} else if a.role == roleScheme && s.schemeURL == nil {
			s.schemeURL = unsignedAuthURL.at(string(s.pointer), "a security scheme's URL is outside the signature, so credentials could be sent elsewhere")
		}
	}
	s.noteGaps(v, at)
}

// noteGaps tells a publisher of unsigned parts that say something, without changing the verdict.
func (s *survey) noteGaps(v *jsontree.Value, at place) {
	_, known := at.parent.member(at.name)
	if s.content == nil && !known && v.Kind != jsontree.Null && !isZero(v) {
		s.content = unsignedMember.at(string(s.pointer), "it does not cover %q, a member outside the A2A schema", clip(at.name))
	}
	// An array item here is a requirement or a scope; the other is a scheme that a requirement names.
	isItemOrScheme := at.name == "" || !at.parent.isMessage()
	if s.requirement == nil && at.role == roleRequirement && isItemOrScheme {
		s.requirement = unsignedRequirement.at(string(s.pointer), "it does not cover this security requirement")
	}
}
