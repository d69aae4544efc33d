"""Labels in, and scores and classes out.

reading     the forms in which users give labels
seeds       the labelled nodes, as a rule sees them
folds       the labels, dealt out for cross-validation
scores      what a rule returns
decision    from scores to classes and probabilities
priors      known class shares
"""
