"""The Python front door: the same steps as the commands, on frames of pandas, polars or Arrow."""
