"""Read 1,797 handwritten digits after labelling 30 of them, chosen by graphssl."""

from sklearn.datasets import load_digits

import graphssl

X, y = load_digits(return_X_y=True)
graph, labels = graphssl.from_points(X), {}
for _ in range(3):
    for row in graphssl.suggest(graph, labels, 10):
        labels[row] = int(y[row])  # here you would look at the picture

result = graphssl.classify(graph, labels)
right = sum(result.labels[row] == digit for row, digit in enumerate(y))
print(f"{right / len(y):.1%} right, from {len(labels)} labels")
graphssl.plot.result(result).figure.savefig("digits.png", dpi=110)
