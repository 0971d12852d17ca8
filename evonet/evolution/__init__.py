"""Genetic algorithms on DEAP toolboxes. Knows no networks."""
