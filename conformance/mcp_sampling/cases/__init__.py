"""Loading written cases, and generating more."""
