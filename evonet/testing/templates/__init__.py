"""A working plugin of each kind. `evonet plugins new` copies one, with its name in place of NAME."""
