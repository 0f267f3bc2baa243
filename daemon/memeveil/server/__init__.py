"""The websocket that browsers talk to. docs/protocol.md is its specification."""
