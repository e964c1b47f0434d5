// Package rest holds the types, the server interface and the client that are generated from openapi.yaml.
package rest

//go:generate go tool oapi-codegen -config oapi-codegen.yaml ../../openapi.yaml

// Error returns the cause, so that a client can pass a problem on as an error.
func (p *Problem) Error() string { return p.Detail }
