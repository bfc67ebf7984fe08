"""Fits one side's weights to the features that the engine reports."""

import numpy as np
from engine import BUCKETS, POINTS_PER_LOGIT, Readings, Side
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

SEED = 7
# A feature seen once is noise, and would cost space in every runtime.
MIN_EXAMPLES = 2
MIN_POINTS = 3

Floats = NDArray[np.float64]


def first_fit(seen: Readings, blocks: NDArray[np.bool_], weights: Floats) -> Side:
    """Takes every window for its whole case. It shows `fit` which one matters."""
    cases = seen.case_of_window
    shares = weights[cases] / np.bincount(cases)[cases]
    return in_points(regress(seen.words + seen.topics + seen.lead, blocks[cases], shares, 0.2))


def fit(seen: Readings, blocks: NDArray[np.bool_], weights: Floats, guide: Side) -> Side:
    """A block case is its best window under `guide`, and a pass case is all of its windows.

    It averages two logistic regressions, one of which cannot see the term sets. The sets were
    widened on these same cases, so a model that sees them trusts them too much.
    """
    cases = seen.case_of_window
    is_best = seen.window_scores(guide) >= seen.scores(guide)[cases]
    shares = weights[cases] * np.where(is_best, 1.0, np.where(blocks[cases], 0.0, 0.5))
    with_sets = regress(seen.words + seen.topics + seen.lead, blocks[cases], shares, 0.2)
    return in_points((with_sets + regress(seen.words, blocks[cases], shares, 0.5)) / 2)


def in_points(logits: Floats) -> Side:
    points = np.round(logits * POINTS_PER_LOGIT)
    weights = np.where(np.abs(points[:-1]) >= MIN_POINTS, points[:-1], 0)
    return Side(np.clip(weights, -127, 127).astype(np.int64), bias=int(points[-1]))


def regress(
    features: csr_matrix, blocks: NDArray[np.bool_], shares: Floats, strength: float
) -> Floats:
    """Returns a weight for each bucket, then the intercept. Rows with no share are left out."""
    features, blocks, shares = features[shares > 0], blocks[shares > 0], shares[shares > 0]
    in_block, in_pass = (features[rows].getnnz(axis=0) for rows in (blocks, ~blocks))
    kept = np.flatnonzero(in_block + in_pass >= MIN_EXAMPLES)

    # Features that lean to one label are regularised less, as in NB-SVM.
    odds = ((in_block[kept] + 1) / blocks.sum()) / ((in_pass[kept] + 1) / (~blocks).sum())
    scale = 0.5 + np.abs(np.log(odds))
    model = LogisticRegression(
        C=strength, solver="liblinear", intercept_scaling=3, tol=1e-2, random_state=SEED
    )
    model.fit(features[:, kept].multiply(scale).tocsr(), blocks, shares)
    weights = np.zeros(BUCKETS + 1)
    weights[kept] = model.coef_[0] * scale
    weights[-1] = model.intercept_[0]
    return weights
