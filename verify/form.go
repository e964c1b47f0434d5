package verify

import (
	"bytes"
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// form is one way of turning a card into the bytes that are signed.
type form struct {
	name   string
	schema *shape
	// dropsZeros leaves out the schema's implicit fields that hold their zero value.
	dropsZeros bool
	// dropsNulls leaves out the schema's fields that hold null.
	dropsNulls bool
	// schemaOnly leaves out unknown members, and the values that the schema omits.
	schemaOnly bool
	// prunes leaves out null, "", [] and {}, bottom up.
	prunes  bool
	dialect dialect
}

var (
	formRaw    = form{name: "raw", dialect: rfc8785}
	formSpec   = form{name: "spec", schema: cardV1, dropsZeros: true, dialect: rfc8785}
	formPruned = form{name: "pruned", prunes: true, dialect: rfc8785}
	formV1JCS  = form{name: "v1-jcs", schema: cardV1, schemaOnly: true, prunes: true, dialect: rfc8785}
	formV1Py   = form{name: "v1-py", schema: cardV1, schemaOnly: true, prunes: true, dialect: python}
	formV03Py  = form{name: "v03-py", schema: cardV03, schemaOnly: true, prunes: true, dialect: python}
	// Python's json.dumps with sort_keys, of a whole card and of a pydantic model without its unset fields.
	formRawPy   = form{name: "raw-py", dialect: python}.withNumbers(pythonNumber)
	formModelPy = form{name: "model-py", schema: cardV03, dropsNulls: true, dialect: python}.withNumbers(pythonNumber)
)

// forms are tried in this order: those of the specification and the SDKs, the one that covers most first, then the rarer ones.
var forms = []form{formRaw, formSpec, formPruned, formV1JCS, formV1Py, formV03Py, formRawPy, formModelPy}

func (f form) withNumbers(number func(string) (string, error)) form {
	f.dialect.number = number
	return f
}

// omissions are the values of a card that a payload leaves out, each with everything below it.
type omissions map[*jsontree.Value]bool

// payload is a card in one form.
type payload struct {
	form    string
	bytes   []byte
	omitted omissions
	// coverage is set once a signature holds over the payload.
	coverage *coverage
}

// build fails only for a number that the form cannot write.
func (f form) build(content *jsontree.Value) (*payload, error) {
	p := &payload{form: f.name, omitted: omissions{}}
	f.mark(content, f.schema, p.omitted)
	var err error
	p.bytes, err = f.dialect.append(make([]byte, 0, 2048), content, p.omitted)
	return p, err
}

// mark records what the form leaves out below v, and reports whether it leaves out v too.
func (f form) mark(v *jsontree.Value, s *shape, omitted omissions) bool {
	kept := false
	for _, item := range v.Items {
		if f.mark(item, s.item(), omitted) {
			omitted[item] = true
		} else {
			kept = true
		}
	}
	for _, m := range v.Members {
		field, known := s.member(m.Name)
		isUnset := f.dropsNulls && m.Value.Kind == jsontree.Null && s.isMessage()
		if isUnset || f.drops(m.Value, field, known) || f.mark(m.Value, field.shape, omitted) {
			omitted[m.Value] = true
		} else {
			kept = true
		}
	}
	return f.prunes && !kept && (v.Text == "" || v.Kind == jsontree.Null)
}

func (f form) drops(v *jsontree.Value, field field, known bool) bool {
	if f.schemaOnly {
		return !known || (field.omits != nil && field.omits(v))
	}
	if !f.dropsZeros || !field.implicit {
		return false
	}
	return v.Kind == jsontree.Null || (v.Kind == field.shape.kind && isZero(v))
}

func isZero(v *jsontree.Value) bool {
	if v.Kind == jsontree.Bool {
		return v.Text == "false"
	}
	return v.Text == "" && len(v.Items) == 0 && len(v.Members) == 0
}

// withoutSignatures returns the part of a card that every form starts from.
func withoutSignatures(root *jsontree.Value) *jsontree.Value { return with(root, "signatures", nil) }

func (p *payload) equal(other *payload) bool { return bytes.Equal(p.bytes, other.bytes) }

// formIndex returns a form's place in forms, or -1.
func formIndex(name string) int {
	return slices.IndexFunc(forms, func(f form) bool { return f.name == name })
}
