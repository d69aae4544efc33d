"""What users call: one module for each question that they can ask."""
