"""The checks, each one class. `harness.gate.policy` lists them."""
