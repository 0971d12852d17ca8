"""Judging candidates: metrics, resamples, racing, and the worker pool."""
