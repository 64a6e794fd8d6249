apiVersion: v2
name: common
description: The parts that the built-in charts share.
version: 1.0.0
type: library
