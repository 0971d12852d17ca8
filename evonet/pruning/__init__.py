"""The pruning loop that every pruner runs in."""
