"""Tables whose columns may hold numbers, categories, dates or text, and may have gaps.

Importing any of these imports pyarrow.

kinds      which of those a column holds
cells      a column's cells, as numbers or as texts
gaps       fill in missing numbers
words      categories and free text, as columns of numbers
encoding   the whole table as one matrix
"""
