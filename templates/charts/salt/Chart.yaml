apiVersion: v2
name: salt
description: The services, jobs and config maps of a salt-formula-kubernetes pillar.
version: 1.0.0
dependencies:
  - {name: common, repository: "file://../common"}
