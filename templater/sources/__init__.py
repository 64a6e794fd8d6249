"""Where a release's objects come from: a Jinja chart, a Helm chart, or plain manifests."""
