"""A policy's own examples. Private."""
