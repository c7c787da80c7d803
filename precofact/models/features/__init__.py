"""The 65 features of the paper's Table 1. Each depends on its own record alone."""
