"""Sections as one HTML page, which holds everything that it shows."""
