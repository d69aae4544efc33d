"""From a posed problem to a result."""
