// Package agentdex holds the description of the REST API.
package agentdex

import _ "embed"

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
