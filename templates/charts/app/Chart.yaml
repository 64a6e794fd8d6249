apiVersion: v2
name: app
description: Any service, as a Deployment, StatefulSet, DaemonSet, Job, CronJob or Zalando StackSet.
version: 1.0.0
dependencies:
  - {name: common, repository: "file://../common"}
