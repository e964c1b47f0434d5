package: client
output: client.gen.go
generate:
  models: true
  client: true
additional-imports:
  - package: github.com/agentdex-project/agentdex/card
  - package: github.com/agentdex-project/agentdex/client/wire
output-options:
  # These are plain text, and a crawler-only process serves them without the rest.
  exclude-tags: [Operations]
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [JWKS, SHA256]
  prefer-skip-optional-pointer-on-container-types: true
  user-templates:
    # Read and Answer take the place of a response type for each operation.
    client-with-responses.tmpl: |
      {{""}}
