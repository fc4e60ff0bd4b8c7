"""The weighted SVM of equation 1: kernels, solvers, scoring and a scikit-learn estimator."""
