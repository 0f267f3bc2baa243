"""The default pack's head: its model, its fitting and its calibration."""
