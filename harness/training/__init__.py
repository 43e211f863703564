"""The training loop that the paper's models and hardening share."""
