"""The optional background process, and its unit for systemd or launchd."""
