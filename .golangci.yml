version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      mode: restricted
    depguard:
      rules:
        scopes:
          files: ["**/scopes/**", "!$test"]
          deny:
            - {pkg: mcptrim/, desc: scopes is pure and imports nothing of ours}
        mcpprobe:
          files: ["**/mcpprobe/**"]
          deny:
            - {pkg: mcptrim/scopes, desc: mcpprobe knows no rules}
            - {pkg: mcptrim/config, desc: mcpprobe knows no CLI}
        core:
          files: ["$all", "!**/ui/**", "!**/main.go", "!**/internal/e2e/**"]
          deny:
            - {pkg: mcptrim/ui, desc: only main imports the interfaces}
        use-cases:
          files: ["$all", "!$test", "!**/ui/**", "!**/internal/screenshot/**"]
          deny:
            - {pkg: mcptrim/internal/app$, desc: "use cases call the core, never the reverse"}
        interfaces:
          files: ["**/ui/*.go", "**/ui/cli/*.go", "!$test"]
          deny:
            - {pkg: mcptrim/config/commit, desc: files are read and written through internal/app}
            - {pkg: mcptrim/config/edit, desc: files are read and written through internal/app}
            - {pkg: mcptrim/config/ledger, desc: files are read and written through internal/app}
            - {pkg: mcptrim/config/move, desc: files are read and written through internal/app}
            - {pkg: mcptrim/config/policy, desc: files are read and written through internal/app}
            - {pkg: mcptrim/config/state, desc: files are read and written through internal/app}
            - {pkg: mcptrim/internal/approval, desc: files are read and written through internal/app}
            - {pkg: mcptrim/internal/atomicfile, desc: files are read and written through internal/app}
            - {pkg: mcptrim/internal/journal, desc: files are read and written through internal/app}
            - {pkg: mcptrim/internal/reviewed, desc: files are read and written through internal/app}
        adapters:
          files: ["$all", "!$test", "!**/internal/app/app.go"]
          deny:
            - {pkg: mcptrim/config/claude, desc: only the list of adapters names a CLI}
            - {pkg: mcptrim/config/codex, desc: only the list of adapters names a CLI}
            - {pkg: mcptrim/config/copilot, desc: only the list of adapters names a CLI}
            - {pkg: mcptrim/config/gemini, desc: only the list of adapters names a CLI}
            - {pkg: mcptrim/config/opencode, desc: only the list of adapters names a CLI}
            - {pkg: mcptrim/config/qwen, desc: only the list of adapters names a CLI}
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
