"""Times scikit-learn from a LIBSVM file to a fitted model: sklearn_logreg.py FILE L2

It uses the default solver and tolerance. Prints the seconds, without those of the imports, and the
mean log-loss plus L2 / 2 times the squared weights.
"""

import sys
import time

from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

l2 = float(sys.argv[2])
start = time.perf_counter()
rows, labels = load_svmlight_file(sys.argv[1])
model = LogisticRegression(C=1 / (l2 * rows.shape[0])).fit(rows, labels)
print("seconds:", time.perf_counter() - start)
print("objective:", log_loss(labels, model.predict_proba(rows)) + l2 / 2 * (model.coef_**2).sum())
