"""What this installation offers: plugins, hooks, recipes and named models."""
