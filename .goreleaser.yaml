version: 2
project_name: mcptrim

before:
  hooks:
    - go run ./ui/reference build

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X mcptrim/ui/cli.releaseVersion={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - {src: build/completions, dst: completions}
      - {src: build/man, dst: man}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The mcptrim authors
    license: MIT
    section: devel
    description: |-
      Weigh MCP tools and switch off the ones you do not need
      mcptrim shows what each MCP tool adds to a coding agent's requests, and
      switches tools off in the agent CLI's own configuration.
    contents:
      - {src: build/completions/mcptrim.bash, dst: /usr/share/bash-completion/completions/mcptrim}
      - {src: build/completions/_mcptrim, dst: /usr/share/zsh/vendor-completions/_mcptrim}
      - {src: build/completions/mcptrim.fish, dst: /usr/share/fish/vendor_completions.d/mcptrim.fish}
      - {src: build/man/mcptrim.1.gz, dst: /usr/share/man/man1/mcptrim.1.gz}
      - {src: LICENSE, dst: /usr/share/doc/mcptrim/copyright}

checksum:
  name_template: checksums.txt
