"""Files to panels, one module per format."""
