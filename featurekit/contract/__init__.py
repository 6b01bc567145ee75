"""What a plugin author sees: steps, columns, problems, hooks and raw inputs."""
