"""The exercises, one module for each topic. Each module lists its own in `EXERCISES`."""
