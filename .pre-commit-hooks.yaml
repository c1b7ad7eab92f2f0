# Files are checked in one run, since each can refer to objects in the others.
- id: rolegate
  name: rolegate check
  description: Judge RoleTemplates, FunctionResources and MonitorAccessPolicies. Builds rolegate with cargo.
  entry: rolegate check
  language: rust
  files: (?i)\.(ya?ml|json)$
  require_serial: true
- id: rolegate-system
  name: rolegate check
  description: The same, with the rolegate that is on PATH.
  entry: rolegate check
  language: system
  files: (?i)\.(ya?ml|json)$
  require_serial: true
