"""From a configuration to a checked graph of steps. Nothing here touches a recording."""
