apiVersion: v2
name: shop
version: 1.0.0
appVersion: 1.10
dependencies: [{name: common, repository: "file://../common"}]
