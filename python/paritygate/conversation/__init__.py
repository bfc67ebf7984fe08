"""Message lists and their history. Private."""
