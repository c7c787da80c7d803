"""The one flow: a list of stages, which `Verifier`, Ray Data and Ray Serve each run."""
