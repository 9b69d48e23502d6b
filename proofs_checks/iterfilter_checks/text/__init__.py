"""Plain text for people, shared by every layer that prints."""
