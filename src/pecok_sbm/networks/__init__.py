"""The user's own graph: files, components, the estimator and the command."""
