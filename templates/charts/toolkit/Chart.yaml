apiVersion: v2
name: toolkit
description: A Deployment for each component of OpenStack-Helm-style values.
version: 1.0.0
dependencies:
  - {name: common, repository: "file://../common"}
