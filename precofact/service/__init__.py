"""The Ray Serve application: an HTTP ingress in front of a deployment for each model."""
