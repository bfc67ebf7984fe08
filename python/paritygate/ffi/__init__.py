"""The way into the core, and the types and errors that cross it. Private."""
