"""The desk's screens: what each one shows."""
