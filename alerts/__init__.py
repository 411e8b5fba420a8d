"""Rules, message text and delivery."""
