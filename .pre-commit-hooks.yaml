# These use the phasegate that is on the PATH, which is the one that the agents' hooks call.
- id: phasegate-lint
  name: phasegate lint
  description: Holds the lines that a commit adds against the rules in phasegate.toml.
  entry: phasegate lint --staged
  language: system
  pass_filenames: false
  stages: [pre-commit]
- id: phasegate-audit
  name: phasegate audit
  description: Runs the branch's tests, and checks that it has not bent, skipped or lost the old ones.
  entry: phasegate audit
  args: [--base, origin/HEAD]
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-push]
