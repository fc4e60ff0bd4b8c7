"""The paper's claims, each as comparisons that it expects to be positive, and the verdicts on them."""
