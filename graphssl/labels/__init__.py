"""Labels in, and scores and classes out.

forms       an attribute's name, a mapping or a sequence, as rows and values
nodes       the rows of named nodes
values      which values mean no label, and the order of the classes
reading     from those values to classes
weights     how sure each label is
examples    positives, negatives and candidates
seeds       the labelled nodes, as a rule sees them
folds       the labels, dealt out for cross-validation
scores      what a rule returns
decision    from scores to classes and probabilities
priors      known class shares
sinkhorn    the iteration that matches them
"""
