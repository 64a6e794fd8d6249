apiVersion: v2
name: app
description: Any service, as a Deployment, a StatefulSet or a Zalando StackSet.
version: 1.0.0
dependencies:
  - {name: common, repository: "file://../common"}
