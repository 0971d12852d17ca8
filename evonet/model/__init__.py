"""A table as numbers, its preprocessing, and the saved model."""
