"""Times scikit-learn's k-means: sklearn_kmeans.py DOUBLES COLUMNS CLUSTERS ROUNDS

Prints the seconds of one round, and the inertia at the end. A fit of one round is taken off a
longer one, so that checking and centring the data do not count. Its other algorithm, elkan, is
slower on these points.
"""

import sys
import time

import numpy
from sklearn.cluster import KMeans

columns, clusters, rounds = map(int, sys.argv[2:5])
points = numpy.fromfile(sys.argv[1]).reshape(-1, columns)


def fit(most):
    model = KMeans(
        clusters,
        init=points[:clusters],
        n_init=1,
        max_iter=most,
        tol=0,
        algorithm="lloyd",
        copy_x=False,
    )
    start = time.perf_counter()
    model.fit(points)
    return time.perf_counter() - start, model


fit(1)
(short, _), (long, fitted) = fit(1), fit(1 + rounds)
print("seconds:", (long - short) / (fitted.n_iter_ - 1))
print("inertia:", fitted.inertia_)
