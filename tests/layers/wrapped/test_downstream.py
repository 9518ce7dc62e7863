"""Unmodified SciPy, scikit-learn and array-api-extra, on wrapped arrays."""

import pickle

import array_api_extra as xpx
import numpy as np
import pytest
import sklearn
from scipy import fft, integrate, signal, special, stats
from scipy.cluster import vq
from sklearn import metrics, preprocessing
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from arrayshim import Array
from tests.harness.wrapping import make, read

# These libraries branch on values and shapes, which a graph does not have.
pytestmark = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "cupy")

rng = np.random.default_rng(0)
LABELS = np.tile([2, 0, 1], 10)  # first seen out of order, so that unsorted classes would show
X = rng.normal(size=(30, 4)) + LABELS[:, None] * [1, -1, 0.5, 0]
Y = X @ [1, 2, 3, 4] + rng.normal(size=30)


def pipeline():
    return make_pipeline(preprocessing.MinMaxScaler(), Ridge(solver="svd"))


CALLS = {
    "logsumexp": lambda x, y, labels: special.logsumexp(x, axis=1),
    "softmax": lambda x, y, labels: special.softmax(x, axis=0),
    "erf": lambda x, y, labels: special.erf(x),
    "zscore": lambda x, y, labels: stats.zscore(x),
    "describe": lambda x, y, labels: stats.describe(x)[1:],
    "ttest_ind": lambda x, y, labels: tuple(stats.ttest_ind(x[:, 0], x[:, 2])),
    "pearsonr": lambda x, y, labels: tuple(stats.pearsonr(x[:, 0], y)),
    "fft": lambda x, y, labels: fft.fft(x),
    "rfft": lambda x, y, labels: fft.irfft(fft.rfft(y)),
    "whiten": lambda x, y, labels: vq.whiten(x),
    "trapezoid": lambda x, y, labels: integrate.trapezoid(x, axis=0),
    "fftconvolve": lambda x, y, labels: signal.fftconvolve(y, y[:5]),
    "PCA": lambda x, y, labels: PCA(2, svd_solver="full").fit(x).transform(x),
    "Ridge": lambda x, y, labels: Ridge(solver="svd").fit(x, y).predict(x),
    "LDA": lambda x, y, labels: LinearDiscriminantAnalysis().fit(x, labels).predict_proba(x),
    "LDA classes": lambda x, y, labels: LinearDiscriminantAnalysis().fit(x, labels).predict(x),
    "GaussianNB": lambda x, y, labels: GaussianNB().fit(x, labels).predict_proba(x),
    "MinMaxScaler": lambda x, y, labels: preprocessing.MinMaxScaler().fit_transform(x),
    "StandardScaler": lambda x, y, labels: preprocessing.StandardScaler().fit_transform(x),
    "r2_score": lambda x, y, labels: metrics.r2_score(x, x * 0.9, multioutput="raw_values"),
    "split": lambda x, y, labels: train_test_split(x, y, random_state=0),
    "pickled": lambda x, y, labels: pickle.loads(pickle.dumps(pipeline().fit(x, y))).predict(x),
    "cov": lambda x, y, labels: xpx.cov(x.T),
    "at": lambda x, y, labels: xpx.at(x, x < 0).set(0.0, copy=True),
    "pad": lambda x, y, labels: xpx.pad(x, 1),
    "one_hot": lambda x, y, labels: xpx.one_hot(labels, 3),
    "setdiff1d": lambda x, y, labels: xpx.setdiff1d(labels, labels[:1]),
}


@pytest.fixture(autouse=True)
def dispatch():
    with sklearn.config_context(array_api_dispatch=True):
        yield


def flatten(result):
    if isinstance(result, tuple | list):
        return [leaf for part in result for leaf in flatten(part)]
    return [result]


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.sampled
def test_results_are_wrapped_and_equal_to_numpy(backend, name):
    dtype, tolerance = ("float64", 1e-9) if "complex128" in backend.dtypes else ("float32", 1e-4)
    inputs = [X.astype(dtype), Y.astype(dtype), LABELS]
    results = flatten(CALLS[name](*[make(backend, values) for values in inputs]))
    for result, expected in zip(results, flatten(CALLS[name](*inputs)), strict=True):
        assert isinstance(result, Array)
        np.testing.assert_allclose(read(backend, result), expected, rtol=tolerance, atol=tolerance)


def test_scores(backend):
    x, y = make(backend, X, "float32"), make(backend, Y, "float32")
    expected = cross_val_score(pipeline(), X, Y, cv=3)
    scores = cross_val_score(pipeline(), x, y, cv=3, error_score="raise")
    np.testing.assert_allclose(scores, expected, rtol=1e-4)
    assert metrics.r2_score(y, y * 0.9) == pytest.approx(metrics.r2_score(Y, Y * 0.9), rel=1e-5)
