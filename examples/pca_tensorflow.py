"""scikit-learn's PCA, unmodified, computing on a TensorFlow tensor."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads this when it is imported

import numpy as np
import sklearn
import tensorflow as tf
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

from arrayshim import to_numpy, unwrap, wrap


def main() -> None:
    flowers = load_iris().data
    pca = PCA(n_components=2, svd_solver="full")
    with sklearn.config_context(array_api_dispatch=True):
        projected = unwrap(pca.fit_transform(wrap(tf.constant(flowers))))

    print(f"Projected to an {type(projected).__name__} of shape {projected.shape}")
    print("Explained variance:", to_numpy(pca.explained_variance_ratio_).round(3))
    print("Same as with NumPy:", np.allclose(projected, sklearn.clone(pca).fit_transform(flowers)))


if __name__ == "__main__":
    main()
