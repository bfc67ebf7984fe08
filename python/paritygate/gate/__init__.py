"""What every check shares: the native gate, its audit sink and its reviewer. Private."""
