"""Finding plugins: the hooks, the installed packages, and operators named in text."""
