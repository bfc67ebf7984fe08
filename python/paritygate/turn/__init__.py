"""One reply, as it streams. Private."""
