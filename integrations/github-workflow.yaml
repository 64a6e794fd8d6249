# Copy to .github/workflows/manifests.yaml, and set the repository variable TEMPLATER_SOURCE to what pip should
# install: git+https://HOST/PATH/templater@COMMIT.
name: manifests
on:
  pull_request:
  push:
    branches: [main] # fills the cache that pull requests start from
permissions:
  contents: read
  pull-requests: write
jobs:
  manifests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: azure/setup-helm@v4
        with:
          version: v4.2.0 # the one that you build with: another may render a chart differently
      - uses: actions/cache@v4
        with:
          path: ~/.cache/templater
          key: templater-${{ github.sha }}
          restore-keys: templater-
      - name: Install templater
        run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.TEMPLATER_SOURCE }}
      - name: The rendered tree is up to date
        run: templater build --check --format github
      - name: Comment with the change
        if: github.event.pull_request.head.repo.full_name == github.repository # a fork's token cannot comment
        run: |
          # Exit status 1 with output means that there are changes.
          templater diff --base "$BASE" --format markdown > diff.md || test -s diff.md
          gh pr comment "$NUMBER" --body-file diff.md --edit-last --create-if-none
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          NUMBER: ${{ github.event.pull_request.number }}
          GH_TOKEN: ${{ github.token }}
