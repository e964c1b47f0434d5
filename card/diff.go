package card

import (
	"cmp"
	"slices"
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

// The rows for changes that have no value to show.
var (
	rowSecrets = Difference{Path: "(masked values)", Kind: DiffChanged, Before: MaskedSecret, After: withRemark(MaskedSecret, "another value")}
	rowForm    = Difference{Path: "(form)", Kind: DiffChanged, Before: "as it was written",
		After: "written another way: a member is renamed, moved or repeated, or an empty or default value comes or goes"}
)

// Diff lists every change between two versions but the order of skills and of tags. With a zero before,
// it lists the new card. Where one reading is of an older Revision, it compares what both hold.
func Diff(before, after Reading) []Difference {
	isNew := before.Card.Name == ""
	hasBaseline := isNew || before.Substance != ""
	d := differ{rows: []Difference{}, isExact: hasBaseline && after.Substance != ""}
	switch {
	case !d.isExact:
		d.cards(before.Card, after.Card, nil, nil)
	case isNew:
		d.cards(before.Card, after.Card, nil, after.OwnModes)
		d.extras(nil, after.Dropped)
	case before.Substance != after.Substance:
		d.substance(before, after)
	}
	if d.isExact {
		d.extras(before.Extras, after.Extras)
	}
	d.compare("", outlineSignature(before.Signature), outlineSignature(after.Signature))
	return d.rows
}

type differ struct {
	rows []Difference
	// isExact is set where both readings hold more than their Cards.
	isExact bool
}

func (d *differ) add(path, before, after string) {
	kind := DiffChanged
	if before == "" {
		kind = DiffAdded
	} else if after == "" {
		kind = DiffRemoved
	}
	d.rows = append(d.rows, Difference{Path: path, Kind: kind, Before: before, After: after})
}

func (d *differ) substance(before, after Reading) {
	d.cards(before.Card, after.Card, before.OwnModes, after.OwnModes)
	d.dropped(before.Dropped, after.Dropped)
	d.respellings(before.Respellings, after.Respellings)
	if before.SecretsDigest != after.SecretsDigest && before.SecretsDigest != "" && after.SecretsDigest != "" {
		d.rows = append(d.rows, rowSecrets)
	}
	if len(d.rows) == 0 {
		d.rows = append(d.rows, rowForm)
	}
}

func (d *differ) cards(before, after Card, ownModesBefore, ownModesAfter []byte) {
	d.compare("", outline(before, ownModesBefore), outline(after, ownModesAfter))

	was, is := outlineInterfaces(before), outlineInterfaces(after)
	partners := pair(was, is)
	if len(was) > 0 && len(is) > 0 && partners[0] != 0 {
		d.add("preferredInterface", describeInterfaces(before.Interfaces[:1]), describeInterfaces(after.Interfaces[:1]))
	}
	if len(is) > 0 && isReordered(partners[1:], 1) {
		d.add("interfaces (order)", describeInterfaces(before.Interfaces), describeInterfaces(after.Interfaces))
	}
	if isReordered(pair(outlineExtensions(before), outlineExtensions(after)), 0) {
		d.add("capabilities.extensions (order)", describeExtensions(before), describeExtensions(after))
	}
}

// isReordered reports whether the entries that stay, from a given one on, are in another order.
func isReordered(partners []int, from int) bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(partners), func(i int) bool { return i < from }))
}

func describeInterfaces(interfaces []Interface) string {
	texts := make([]string, len(interfaces))
	for n, i := range interfaces {
		texts[n] = withRemark(i.URL, strings.TrimSpace(i.Binding+" "+i.ProtocolVersion+" "+i.Tenant))
	}
	return strings.Join(texts, ", ")
}

func describeExtensions(c Card) string {
	var uris []string
	for _, extension := range c.Capabilities.Extensions {
		uris = append(uris, extension.URI)
	}
	return strings.Join(uris, ", ")
}

func (d *differ) compare(prefix string, before, after []entry) {
	before, after = slices.DeleteFunc(before, entry.isEmpty), slices.DeleteFunc(after, entry.isEmpty)
	stays := make([]bool, len(before))
	var newNames, oldNames numbering
	for i, partner := range pair(before, after) {
		path := prefix + newNames.next(after[i].name)
		if partner == noPartner {
			d.add(path, "", after[i].String())
			continue
		}
		stays[partner] = true
		d.comparePair(path, before[partner], after[i])
	}
	for i, e := range before {
		if path := prefix + oldNames.next(e.name); !stays[i] {
			d.add(path, e.String(), "")
		}
	}
}

func (d *differ) comparePair(path string, before, after entry) {
	switch {
	case before.equals(after):
	case after.children != nil:
		d.compare(path+".", before.children, after.children)
	case before.isDefault && after.isDefault: // the card's own row says it
	case before.value != after.value, d.isExact && before.isDefault != after.isDefault:
		d.add(path, before.String(), after.String())
	case before.hash != after.hash:
		d.add(path, before.value, withRemark(after.value, "differs in a part that is not shown"))
	}
}

const noPartner = -1

// pair finds for each entry of after its place in before. Of several with one name,
// equal ones pair first, then those with the same first field, and then the rest in order.
func pair(before, after []entry) []int {
	counts := map[string]int{}
	for _, e := range slices.Concat(before, after) {
		counts[e.name]++
	}
	firstField := func(e entry) string {
		if len(e.children) == 0 {
			return ""
		}
		return e.children[0].value
	}
	partners := slices.Repeat([]int{noPartner}, len(after))
	taken := make([]bool, len(before))
	for _, likeness := range []func(entry) string{entry.String, firstField, func(entry) string { return "" }} {
		if !slices.Contains(partners, noPartner) {
			break
		}
		keyOf := func(e entry) [2]string {
			if counts[e.name] <= 2 {
				return [2]string{e.name}
			}
			return [2]string{e.name, likeness(e)}
		}
		free := map[[2]string][]int{}
		for i, e := range before {
			if !taken[i] {
				key := keyOf(e)
				free[key] = append(free[key], i)
			}
		}
		for i, e := range after {
			if partners[i] != noPartner {
				continue
			}
			if key := keyOf(e); len(free[key]) > 0 {
				partners[i] = free[key][0]
				taken[partners[i]] = true
				free[key] = free[key][1:]
			}
		}
	}
	return partners
}

func (d *differ) extras(before, after []Extra) {
	d.compare("", outlineExtras(before, after), outlineExtras(after, before))
}

// dropped joins two rows where a value that was read gives way to one that is not, or the reverse.
func (d *differ) dropped(before, after []Extra) {
	var unread differ
	unread.extras(before, after)
	for _, row := range unread.rows {
		i := slices.IndexFunc(d.rows, func(read Difference) bool { return read.Path == row.Path })
		if i < 0 {
			d.rows = append(d.rows, row)
			continue
		}
		read := d.rows[i]
		d.rows[i] = Difference{Path: row.Path, Kind: DiffChanged, Before: cmp.Or(row.Before, read.Before), After: cmp.Or(row.After, read.After)}
	}
}

// respellings adds a row for each value that reads as it did, and is written another way.
func (d *differ) respellings(before, after []Respelling) {
	ofMeaning := d.rows
	// Past the bound, a respelling that one side lacks may only have been left out.
	isCut := max(len(before), len(after)) == maxRespellings
	needsNoRow := func(r Respelling, side func(Difference) string) bool {
		return isCut || slices.ContainsFunc(ofMeaning, func(row Difference) bool {
			return skillOf(row.Path) == skillOf(r.Path) && strings.Contains(side(row), strings.TrimSuffix(r.Read, "…"))
		})
	}
	gone, come := unmatched(before, after), unmatched(after, before)
	for _, r := range come {
		if i := slices.IndexFunc(gone, func(old Respelling) bool { return old.place() == r.place() && old.Read == r.Read }); i >= 0 {
			d.add(r.Path, gone[i].Written, r.Written)
			gone = slices.Delete(gone, i, i+1)
		} else if !needsNoRow(r, func(row Difference) string { return row.After }) {
			d.add(r.Path, r.Read, r.Written)
		}
	}
	for _, r := range gone {
		if !needsNoRow(r, func(row Difference) string { return row.Before }) {
			d.add(r.Path, r.Written, r.Read)
		}
	}
}

func unmatched(these, others []Respelling) []Respelling {
	others = slices.Clone(others)
	return slices.DeleteFunc(slices.Clone(these), func(r Respelling) bool {
		i := slices.IndexFunc(others, func(other Respelling) bool { return other.place() == r.place() && other.Written == r.Written })
		if i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
		return i >= 0
	})
}

// place is the path without the key of an interface, which changes with its URL.
func (r Respelling) place() string {
	return skillOf(r.Path) + r.Path[strings.LastIndexByte(r.Path, ']')+1:]
}

// skillOf returns the start of a path that names a skill, or "".
func skillOf(path string) string {
	if !strings.HasPrefix(path, "skills[") {
		return ""
	}
	skill, _, _ := strings.Cut(path, "]")
	return skill
}
