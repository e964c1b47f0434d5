version: 2
project_name: agentdex

builds:
  - main: ./cmd/agentdex
    binary: agentdex
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, openapi.yaml, "docs/*"]

checksum:
  name_template: checksums.txt

# CHANGELOG.md is the record of changes.
changelog:
  disable: true
