"""What joins the daemon to a desktop: its process, the tray, launchers and the extension's folder."""
