package card

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

var skillFields = []string{"id", "name", "description", "tags", "examples", "inputModes", "outputModes", "securityRequirements", "security"}

// maxMadeUpID is how much of its name a skill without an id takes for one, in characters.
const maxMadeUpID = 200

func (r *reader) skills(root *node) []Skill {
	n := r.orInstead(root.field("skills"), root.field("capabilities").extra("skills")).mark(markUnordered)
	// An object is one skill if it has a skill's own fields, and else holds skills by id.
	isByID := n.is(jsontree.Object) && !n.field("id").or(n.field("name")).is(jsontree.String)
	items := r.items(n)
	if isByID {
		r.expect(n, jsontree.Array)
		items = n.children()
	}
	skills := []Skill{}
	seen := map[string]bool{}
	for item := range items {
		skill := r.skill(item)
		if isByID {
			skill.ID = cmp.Or(skill.ID, item.token)
		}
		if skill.ID == "" {
			skill.ID = NormalizeTag(Cut(skill.Name, maxMadeUpID))
		}
		if item != n {
			r.skillIDs[item.value] = skill.ID
		}
		if skill.ID == "" {
			skill.ID = "skill-" + strconv.Itoa(len(skills)+1)
		}
		skill.Name = cmp.Or(skill.Name, skill.ID)
		id := NormalizeTag(skill.ID)
		if seen[id] {
			r.add(codeDuplicateSkill, item.field("id"), "More than one skill has the id %s.", quoted(skill.ID))
		}
		seen[id] = true
		skills = append(skills, skill)
	}
	if len(skills) == 0 {
		r.add(codeNoSkills, n, "The card has no skills.")
	}
	return skills
}

func (r *reader) skill(n *node) Skill {
	if !n.is(jsontree.Object) {
		r.wrongType(n, jsontree.Object)
		return Skill{Name: n.scalar()}
	}
	skill := Skill{
		ID:           r.text(r.required(r.orInstead(n.field("id"), n.extra("skillId")))),
		Name:         r.text(r.required(r.orInstead(n.field("name"), n.extra("title")))),
		Description:  r.text(r.required(n.field("description"))),
		Tags:         r.tags(r.required(n.field("tags"))),
		InputModes:   r.modes(n.field("inputModes")),
		OutputModes:  r.modes(n.field("outputModes")),
		Requirements: r.requirements(n),
	}
	r.checkStockText(n.field("name"), skill.Name, stockSkillNames)
	r.checkStockText(n.field("description"), skill.Description, stockDescriptions)
	for item := range r.items(n.field("examples")) {
		if example := r.example(item); example != "" {
			skill.Examples = append(skill.Examples, example)
		}
	}
	r.checkMembers(n, skillFields...)
	return skill
}

// example reads a structured example as the request that it holds, or else as its JSON.
func (r *reader) example(n *node) string {
	r.expect(n, jsontree.String)
	if size(n.value) == 0 {
		return n.scalar()
	}
	for _, name := range []string{"input", "prompt", "query", "question", "text", "message", "description"} {
		if request := n.extra(name); request.is(jsontree.String) {
			return request.scalar()
		}
	}
	if !n.isWhollySigned() {
		return ""
	}
	return string(encode(n.mark(markWhole).value))
}

func (r *reader) allTags(root *node, skills []Skill) []string {
	n := root.extra("tags")
	tags := r.tags(n)
	if n.present() {
		r.used(n)
		r.add(codeCardTags, n, "A2A has no tags on the card itself. They were read as tags of the agent.")
	}
	for _, skill := range skills {
		tags = append(tags, skill.Tags...)
	}
	return DistinctTags(tags)
}

func (r *reader) tags(n *node) []string {
	written := r.words(n.mark(markUnordered))
	if len(written) == 0 {
		return nil
	}
	tags := DistinctTags(written)
	if len(tags) < len(written) {
		n.mark(markDropped)
	}
	return tags
}

func (r *reader) defaultModes(root *node, name, nonstandard string) []string {
	misplaced := root.extra(nonstandard).or(root.extra("interface").extra(name)).or(root.field("capabilities").extra(name, nonstandard))
	return r.modes(r.required(r.orInstead(root.field(name), misplaced)))
}

func (r *reader) modes(n *node) []string {
	modes := r.words(n)
	for i, mode := range modes {
		if !strings.Contains(mode, "/") {
			r.add(codeModeSpelling, n, "The mode %s is not a media type.", quoted(mode))
		}
		modes[i] = NormalizeMode(mode)
	}
	if n.is(jsontree.Array) {
		for item := range n.children() {
			if item.is(jsontree.String) {
				r.readAs(item, NormalizeMode(item.scalar()))
			}
		}
	}
	if modes = slices.DeleteFunc(modes, func(mode string) bool { return mode == "" }); len(modes) == 0 {
		return nil
	}
	return distinct(modes, itself)
}

var modeShorthands = map[string]string{
	"text": "text/plain", "json": "application/json", "markdown": "text/markdown",
	"html": "text/html", "csv": "text/csv", "pdf": "application/pdf",
}

// NormalizeMode returns a media type in lower case, without parameters.
func NormalizeMode(mode string) string {
	mode, _, _ = strings.Cut(Fold(mode), ";")
	mode = strings.TrimSpace(mode)
	return cmp.Or(modeShorthands[mode], mode)
}

// The bits of Reading.OwnModes.
const (
	ownInputModes = 1 << iota
	ownOutputModes
)

func ownModesOf(skills []Skill) []byte {
	own := make([]byte, len(skills))
	for i, skill := range skills {
		if skill.InputModes != nil {
			own[i] |= ownInputModes
		}
		if skill.OutputModes != nil {
			own[i] |= ownOutputModes
		}
	}
	return own
}

// inheritModes gives the card's defaults to the skills that have no modes,
// unless repeating them would make the reading larger than any card can be.
func (c *Card) inheritModes() {
	each := 0
	for _, mode := range slices.Concat(c.InputModes, c.OutputModes) {
		each += encodedSize(mode)
	}
	if each*len(c.Skills) > MaxBytes {
		return
	}
	for i := range c.Skills {
		skill := &c.Skills[i]
		if skill.InputModes == nil {
			skill.InputModes = c.InputModes
		}
		if skill.OutputModes == nil {
			skill.OutputModes = c.OutputModes
		}
	}
}
