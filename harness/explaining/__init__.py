"""LIME word weights and the degree of explainability."""
