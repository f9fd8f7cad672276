"""The Python front door: the same steps as the commands, on pandas DataFrames."""
