"""Trains a small model on the OpenCL device."""

import lightgbm
import numpy

random = numpy.random.default_rng(1)
features = random.normal(size=(4000, 12))
labels = (features[:, 0] * features[:, 1] + features[:, 2] > 0).astype(int)
settings = {"objective": "binary", "device": "gpu", "num_leaves": 15, "verbose": -1, "seed": 1}
model = lightgbm.train(settings, lightgbm.Dataset(features, labels), 5)
print(f"{model.predict(features).mean():.3f}")
