import numpy as np
import pytest
from scipy import stats
from simulated import sample_family

import copula_transport as ct
from copula_transport.copulas._families import FAMILIES

CASES = [(name, tau) for name in FAMILIES for tau in (0.0, 0.3, 0.8)]
CASES += [("gaussian", -0.5), ("student", -0.5), ("frank", -0.5)]
TEXTBOOK = {
    "clayton": lambda u, v, t: (u**-t + v**-t - 1) ** (-1 / t),
    "gumbel": lambda u, v, t: np.exp(-(((-np.log(u)) ** t + (-np.log(v)) ** t) ** (1 / t))),
    "frank": lambda u, v, t: -np.log1p(np.expm1(-t * u) * np.expm1(-t * v) / np.expm1(-t)) / t,
}


@pytest.mark.parametrize(("name", "tau"), CASES)
def test_samples_have_the_tau_and_the_mass_asked_for(name, tau):
    sample = sample_family(name, 40_000, tau=tau)
    assert stats.kendalltau(*sample).statistic == pytest.approx(tau, abs=0.012)
    shares = np.histogram2d(*sample, bins=np.linspace(0, 1, 6))[0] / 40_000
    np.testing.assert_allclose(shares, ct.family_copula(name, tau=tau, bins=5), atol=0.006)


@pytest.mark.parametrize(("name", "theta"), [*((name, 2.5) for name in TEXTBOOK), ("frank", -4)])
def test_archimedean_masses_follow_the_textbook(name, theta):
    edges = np.arange(1, 9) / 8
    cdf = ct.family_copula(name, theta=theta, bins=8).mass.cumsum(0).cumsum(1)
    np.testing.assert_allclose(cdf, TEXTBOOK[name](edges[:, None], edges, theta), atol=1e-12)


def test_elliptical_masses_match_scipy():
    shape = [[1, 0.7], [0.7, 1]]
    normal = stats.multivariate_normal(cov=shape).cdf(stats.norm.ppf([0.1, 0.3]))
    student = stats.multivariate_t(shape=shape, df=3).cdf(
        stats.t(3).ppf([0.1, 0.3]), maxpts=50_000, random_state=0
    )
    corner = np.s_[:1, :3]
    assert ct.family_copula("gaussian", rho=0.7).mass[corner].sum() == pytest.approx(normal, 1e-3)
    mass = ct.family_copula("student", rho=0.7, df=3).mass
    assert mass[corner].sum() == pytest.approx(student, 1e-3)


@pytest.mark.parametrize("tau", [1e-7, 0.9999])
@pytest.mark.parametrize("name", FAMILIES)
def test_extreme_parameters_keep_uniform_margins(name, tau):
    mass = ct.family_copula(name, tau=tau).mass
    np.testing.assert_allclose([mass.sum(0), mass.sum(1)], 0.1, atol=1e-12)
    assert np.trace(mass) > 0.99 if tau > 0.5 else np.trace(mass) < 0.15


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("joe", {}, "must be one of"),
        ("gaussian", {"tau": 1}, r"\(-1, 1\)"),
        ("gaussian", {"rho": np.nan}, "rho must lie"),
        ("gaussian", {"tau": 0.2, "rho": 0.3}, "either tau or rho"),
        ("clayton", {"rho": 0.3}, "either tau or theta"),
        ("clayton", {"tau": -0.3}, r"\[0, 1\)"),
        ("gumbel", {"theta": 0.5}, r"\[1, inf\)"),
        ("student", {"df": 0}, "df must lie"),
    ],
)
def test_bad_parameters_are_refused(name, options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.family_copula(name, **options)
