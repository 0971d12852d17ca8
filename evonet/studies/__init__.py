"""Variants of an algorithm side by side, on the same data, folds and seeds."""
