pytest_plugins = ["harness.fixtures.plugin"]
