# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client: []
server: []
