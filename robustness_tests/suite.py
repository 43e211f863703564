"""Every test of the gate. A repository imports this, and so gets the tests of each new release."""

from .test_attacks import *  # noqa: F403
from .test_clean import *  # noqa: F403
from .test_groups import *  # noqa: F403
from .test_invariance import *  # noqa: F403
from .test_regression import *  # noqa: F403
