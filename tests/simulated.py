"""Series of known laws, drawn without the package."""

import numpy as np


def gaussian(rng, correlation, length, channels=2):
    """Each channel has this correlation with the first."""
    series = rng.standard_normal((channels, length))
    series[1:] = correlation * series[0] + np.sqrt(1 - correlation**2) * series[1:]
    return series


def groups(rng, correlations, size, length=400):
    series = [
        gaussian(rng, correlation, length) for correlation in correlations for _ in range(size)
    ]
    return series, np.repeat(range(len(correlations)), size)


def four_families(rng, size=10, length=1200, channels=3, tau=0.5, df=3):
    """Gaussian, Student, Clayton and mirrored Clayton series, all with one Kendall's tau."""
    rho, theta = np.sin(np.pi * tau / 2), 2 * tau / (1 - tau)
    shape, common = (size, channels, length), (size, 1, length)

    def normal():
        return rho**0.5 * rng.standard_normal(common) + (1 - rho) ** 0.5 * rng.standard_normal(
            shape
        )

    def clayton():
        return -rng.exponential(size=shape) / rng.gamma(1 / theta, size=common)

    student = normal() / np.sqrt(rng.chisquare(df, common))
    return np.concatenate([normal(), student, clayton(), -clayton()]), np.repeat(range(4), size)
