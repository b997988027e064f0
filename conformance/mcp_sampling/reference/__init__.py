"""A client and a server that conform. They show what passing looks like, and need nothing but the kit."""
