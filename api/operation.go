package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/agentdex-project/agentdex"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

var (
	// fetching operations make the registry call another host.
	fetching = []string{"register", "refreshAgent", "check", "moveAgent", "verifyProof"}
	// monitoring operations are served by every process.
	monitoring = []string{"getHealth", "getReadiness", "getMetrics"}
)

// operation is what the middleware needs to know of one operation of openapi.yaml.
type operation struct {
	method, route string
	cost          gate.Cost
	monitoring    bool
	// publicRead is set for a read that needs no token, which other sites' pages may then make.
	publicRead bool
	// filtered is set where it takes wire.FilterKeys. parameters are its other query parameters.
	filtered   bool
	parameters []parameter
	names      []string
}

type parameter struct {
	name              string
	repeated, integer bool
	least, most       int
}

// operations returns them by operationId.
var operations = sync.OnceValue(func() map[string]*operation {
	spec, err := openapi3.NewLoader().LoadFromData(agentdex.OpenAPI)
	if err != nil {
		panic(fmt.Errorf("read the embedded openapi.yaml: %w", err))
	}
	all := map[string]*operation{}
	for path, item := range spec.Paths.Map() {
		for method, described := range item.Operations() {
			all[described.OperationID] = newOperation(method, path, described)
		}
	}
	return all
})

func newOperation(method, path string, described *openapi3.Operation) *operation {
	op := &operation{
		method: method, route: strings.NewReplacer("{", ":", "}", "").Replace(path),
		cost: gate.Read, monitoring: slices.Contains(monitoring, described.OperationID),
	}
	if slices.Contains(fetching, described.OperationID) {
		op.cost = gate.Fetch
	}
	if method == http.MethodGet && !op.monitoring && described.Security != nil {
		op.publicRead = slices.ContainsFunc(*described.Security, func(needs openapi3.SecurityRequirement) bool { return len(needs) == 0 })
	}
	for _, reference := range described.Parameters {
		name := reference.Value.Name
		schema := reference.Value.Schema.Value
		switch {
		case reference.Value.In != openapi3.ParameterInQuery:
		case slices.Contains(wire.FilterKeys, wire.Key(name)):
			op.filtered = true
		default:
			p := parameter{name: name, repeated: schema.Type.Is(openapi3.TypeArray), integer: schema.Type.Is(openapi3.TypeInteger)}
			if p.integer {
				p.least, p.most = int(*schema.Min), int(*schema.Max)
			}
			op.parameters = append(op.parameters, p)
			op.names = append(op.names, name)
		}
	}
	return op
}

// readQuery returns a query's filter, and its other parameters without those that are blank, as a form sends them.
func (op *operation) readQuery(rawQuery string) (search.Filter, url.Values, error) {
	values, err := search.ParseQuery(rawQuery)
	if err != nil {
		return nil, nil, httpmsg.Invalid("%v", err)
	}
	var filter search.Filter
	if op.filtered {
		if filter, err = search.ParseFilter(values, op.names...); err != nil {
			return nil, nil, httpmsg.Invalid("%v", err)
		}
	}
	for name, given := range values {
		known := slices.Index(op.names, name)
		if known < 0 && !op.filtered {
			return nil, nil, op.unknown(name)
		}
		given = slices.DeleteFunc(given, func(value string) bool { return value == "" })
		if known < 0 || len(given) == 0 {
			delete(values, name)
			continue
		}
		if err := op.parameters[known].check(given); err != nil {
			return nil, nil, err
		}
		values[name] = given
	}
	return filter, values, nil
}

func (op *operation) unknown(name string) error {
	if len(op.names) == 0 {
		return httpmsg.Invalid("unknown parameter %.60q: this request takes none", name)
	}
	return httpmsg.Invalid("unknown parameter %.60q: the valid ones are %s", name, strings.Join(op.names, ", "))
}

func (p parameter) check(values []string) error {
	if len(values) > 1 && !p.repeated {
		return httpmsg.Invalid("%s is given %d times: give it once", p.name, len(values))
	}
	if p.integer {
		if number, err := strconv.Atoi(values[0]); err != nil || number < p.least || number > p.most {
			return httpmsg.Invalid("%s must be a whole number from %d to %d", p.name, p.least, p.most)
		}
	}
	return nil
}
