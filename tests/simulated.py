"""Series of known laws, drawn without the package."""

import numpy as np
from scipy import integrate, optimize, stats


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


def sample_family(name, n, *, rng=0, tau=0.5, df=4):
    """``(2, n)`` points with uniform margins, from a copula at this Kendall's tau."""
    rng = np.random.default_rng(rng)
    if name in ("gaussian", "student"):
        points = gaussian(rng, np.sin(np.pi * tau / 2), n)
        if name == "gaussian":
            return stats.norm.cdf(points)
        return stats.t.cdf(points / np.sqrt(rng.chisquare(df, n) / df), df)
    # Marshall and Olkin: exponentials over a shared frailty, through its Laplace transform.
    draws = rng.exponential(size=(2, n))
    if not tau:
        return np.exp(-draws)
    if name == "clayton":
        theta = 2 * tau / (1 - tau)
        return (1 + draws / rng.gamma(1 / theta, size=n)) ** (-1 / theta)
    if name == "gumbel":
        alpha = 1 - tau
        # Kanter's form of a positive stable variable.
        angle, weight = np.pi * rng.random(n), rng.exponential(size=n)
        frailty = np.sin(alpha * angle) / np.sin(angle) ** (1 / alpha)
        frailty *= (np.sin(tau * angle) / weight) ** (tau / alpha)
        return np.exp(-((draws / frailty) ** alpha))

    def frank_tau(theta):
        return 1 - 4 / theta + 4 * integrate.quad(lambda t: t / np.expm1(t), 0, theta)[0] / theta**2

    theta = optimize.brentq(lambda theta: frank_tau(theta) - abs(tau), 0.01, 30)
    rest = -np.expm1(-theta)
    u, v = -np.log1p(-rest * np.exp(-draws / rng.logseries(rest, n))) / theta
    return np.array([u, v if tau > 0 else 1 - v])
