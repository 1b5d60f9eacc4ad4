"""The helper package of the course *Time in neural networks*."""
