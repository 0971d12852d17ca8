"""Problems, toolboxes, and the searches that are composed from them."""
