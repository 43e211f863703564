"""The paper's four models, reached through the limegate.models entry points."""
