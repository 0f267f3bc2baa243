"""The websocket for browsers, the settings page and the HTTP API. docs/protocol.md specifies them."""
