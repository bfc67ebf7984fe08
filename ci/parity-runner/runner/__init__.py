"""The parity runner. Drivers only make calls and report; all judging is done here."""
