"""The release gate. Its thresholds are in [tool.limegate]."""
