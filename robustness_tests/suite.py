"""Every test of the gate. A repository imports this, and so gets the tests of each new release."""

from .test_policy import *  # noqa: F403
