"""Clients, hosts and servers that are each wrong, or odd, in one small way. `registry` says how to add one."""
