"""A hardened model as it is served. `harness.hardening` makes one."""
