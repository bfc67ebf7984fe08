"""Providers' wire formats. Private."""
