"""limegate beside its peers. Each module is a command, such as `python -m benchmarks.strength`."""
