"""The Ray Serve application: an HTTP ingress in front of the reader and each member."""
