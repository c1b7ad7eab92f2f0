# All files are checked in one run, because an object can refer to objects in the other files.
- id: rolegate
  name: rolegate check
  description: Checks roles, bindings and access policies. The first run builds rolegate with the cargo on PATH.
  entry: scripts/pre-commit-hook.sh
  language: script
  files: (?i)\.(ya?ml|json)$
  require_serial: true
- id: rolegate-system
  name: rolegate check
  description: Checks roles, bindings and access policies with the rolegate on PATH.
  entry: rolegate check
  language: system
  files: (?i)\.(ya?ml|json)$
  require_serial: true
