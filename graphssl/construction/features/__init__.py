"""Matrices with one row a node: points, words or profiles.

matrix     read and check one
tables     tell a table from a matrix
mixed      a table of numbers, categories, dates and text, as a matrix
nodes      take one from a node attribute, a mapping or a table, in node order
scaled     the forms that rules use
spreads    robust measures of each column
columns    scale the columns by those
text       counts of words
subspace   leading directions
distances  true distances between given pairs
"""
