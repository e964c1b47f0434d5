package: rest
output: rest.gen.go
generate:
  models: true
  echo-server: true
  strict-server: true
  client: true
additional-imports:
  - package: agentdex/card
  - package: agentdex/crawler
  - package: agentdex/crawler/egress
  - package: agentdex/registry
  - package: agentdex/registry/inspect
  - package: agentdex/search
output-options:
  # These are plain text, and a crawler-only process serves them without the rest.
  exclude-tags: [Operations]
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [JWKS, SHA256]
  prefer-skip-optional-pointer-on-container-types: true
