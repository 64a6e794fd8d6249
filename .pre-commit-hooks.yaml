- id: templater-check
  name: templater build --check
  description: Renders the fleet, and fails if the committed tree was out of date.
  entry: templater build --check
  language: python
  pass_filenames: false
  always_run: true
