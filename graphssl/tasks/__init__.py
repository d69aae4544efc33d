"""What users call: one module or folder for each question that they can ask."""
