apiVersion: v2
name: cubisect
description: Regression bisection and benchmarks for GPU software
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
