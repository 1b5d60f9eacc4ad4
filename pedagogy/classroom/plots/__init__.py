"""Panels that the lessons share, and diagrams: one module for each topic."""
