"""A policy's own examples, and keeping a signed one fresh. Private."""
