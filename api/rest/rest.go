// Package rest holds the server interface that is generated from openapi.yaml.
package rest

// One command generates both sides of the API, so that neither is left behind.
//go:generate go tool oapi-codegen -config oapi-codegen.yaml ../../openapi.yaml
//go:generate go -C ../../client tool oapi-codegen -config oapi-codegen.yaml ../openapi.yaml
