"""A run under pytest. Imported only when there is a target."""
