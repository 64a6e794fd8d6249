- id: templater-check
  name: templater build --check
  description: Renders the fleet, and fails if the tree is out of date or git does not track all of it.
  entry: python -P -m templater.cli.pre_commit # -P keeps the repository's own folders from being imported
  language: python
  pass_filenames: false
  always_run: true
