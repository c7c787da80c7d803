"""In-context learning, as in the paper's Appendix A, on any OpenAI-compatible endpoint."""
