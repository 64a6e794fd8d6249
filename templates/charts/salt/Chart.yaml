apiVersion: v2
name: salt
description: A workload for each service of a salt-formula-kubernetes pillar.
version: 1.0.0
dependencies:
  - {name: common, repository: "file://../common"}
