"""Pages, plots, drawings and exports."""
