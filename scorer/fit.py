"""Fits one side's weights to the features that the engine reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from engine import BUCKETS, POINTS_PER_LOGIT, Side
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

SEED = 7
# A feature seen once is noise, and would cost space in every runtime.
MIN_EXAMPLES = 2
MIN_POINTS = 3


@dataclass
class Example:
    features: NDArray[np.int64]
    blocks: bool
    weight: float


def fit(examples: Sequence[Example]) -> Side:
    """Averages two logistic regressions, one of which cannot see the term sets.

    The sets were widened on these same cases, so a model that sees them trusts them too much.
    """
    with_sets = regress(examples, [each.features[:, 1] for each in examples], strength=0.2)
    words = [each.features[each.features[:, 2] == 0, 1] for each in examples]
    points = np.round((with_sets + regress(examples, words, strength=0.5)) / 2 * POINTS_PER_LOGIT)
    weights = np.where(np.abs(points[:-1]) >= MIN_POINTS, points[:-1], 0)
    return Side(weights.astype(np.int64), bias=int(points[-1]))


def regress(
    examples: Sequence[Example], buckets: Sequence[NDArray[np.int64]], strength: float
) -> NDArray[np.float64]:
    """Returns a weight for each bucket, then the intercept."""
    columns = np.concatenate(buckets)
    bounds = np.cumsum([0, *map(len, buckets)])
    counts = csr_matrix((np.ones(len(columns)), columns, bounds), shape=(len(buckets), BUCKETS))
    counts.sum_duplicates()
    blocks = np.array([each.blocks for each in examples])
    in_block, in_pass = (counts[rows].getnnz(axis=0) for rows in (blocks, ~blocks))
    kept = np.flatnonzero(in_block + in_pass >= MIN_EXAMPLES)

    # Features that lean to one label are regularised less, as in NB-SVM.
    odds = ((in_block[kept] + 1) / blocks.sum()) / ((in_pass[kept] + 1) / (~blocks).sum())
    scale = 0.5 + np.abs(np.log(odds))
    model = LogisticRegression(
        C=strength, solver="liblinear", intercept_scaling=3, tol=1e-2, random_state=SEED
    )
    model.fit(counts[:, kept].multiply(scale).tocsr(), blocks, [each.weight for each in examples])
    weights = np.zeros(BUCKETS + 1)
    weights[kept] = model.coef_[0] * scale
    weights[-1] = model.intercept_[0]
    return weights
