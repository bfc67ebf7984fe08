"""Tool arguments, orders and signed calls. Private."""
