"""The lab: lessons, and the page that steps through any run."""
