# Both look at the whole repository on every commit: removing one file can break another that names it.
- id: skillspec-lint
  name: skillspec lint
  description: Find the configuration that Copilot would silently drop or misread.
  entry: skillspec lint
  language: golang
  pass_filenames: false
  always_run: true
- id: skillspec-verify
  name: skillspec verify
  description: Hold a dojo and its skills to the house rules.
  entry: skillspec verify
  language: golang
  pass_filenames: false
  always_run: true
