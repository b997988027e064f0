"""The conformance kit for MCP sampling."""
