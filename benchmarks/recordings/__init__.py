"""Large and many recordings."""
