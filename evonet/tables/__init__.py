"""Reading tables as people save them, and writing users' text back safely."""
