"""Networks, their trainer and their curvature. Knows no evolution."""
