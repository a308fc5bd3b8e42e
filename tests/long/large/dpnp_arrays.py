"""Everyday array work through SYCL."""

import dpnp
import numpy

random = numpy.random.default_rng(1)
a = dpnp.asarray(random.random((64, 48), dtype=numpy.float32))
b = dpnp.asarray(random.random((64, 48), dtype=numpy.float32))
counts = dpnp.arange(1000, dtype=dpnp.int32)
results = [
    dpnp.sqrt(a * b + 1),
    dpnp.exp(a).T + dpnp.sin(b.T),
    a[::2, 1::3] - b[1::2, ::3],
    dpnp.sum(a, axis=0),
    dpnp.max(b),
    dpnp.cumsum(counts),
    dpnp.where(a > b, a, b),
    dpnp.sort(a.ravel()),
    counts[counts % 3 == 0],
    dpnp.take(a, dpnp.asarray([5, 1, 9]), axis=0),
    dpnp.linspace(0, 1, 500, dtype=dpnp.float64) ** 2,
    dpnp.argmax(a, axis=1),
    dpnp.mean(b.astype(dpnp.float64)),
]
for result in results:
    print(f"{dpnp.asnumpy(result).astype(numpy.float64).sum():.5g}")
