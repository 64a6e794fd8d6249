"""The CEL policies: Kubernetes' admission policies and Kyverno's, as one model."""
