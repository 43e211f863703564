"""The paper's tables, figures and claims, from the gate's own findings."""
