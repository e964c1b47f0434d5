package: rest
output: rest.gen.go
generate:
  models: true
  echo-server: true
  strict-server: true
additional-imports:
  - package: github.com/agentdex-project/agentdex/card
  - package: github.com/agentdex-project/agentdex/client/wire
output-options:
  # These are plain text, and a crawler-only process serves them without the rest.
  exclude-tags: [Operations]
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [JWKS, SHA256]
  prefer-skip-optional-pointer-on-container-types: true
