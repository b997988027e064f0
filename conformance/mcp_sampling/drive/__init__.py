"""Playing cases against a client or a server; launching and restarting targets."""
