"""What copulas find in stocks, banks and curves that correlation does not, and where they tie.

    python benchmarks/case_study.py --data DIR

DIR holds sp500_prices.csv, sp500_sectors.csv, bank_cds.csv, and in exports/ us_treasury.csv and
japan_jgb.csv. Each finding is made on the first half of the rows, and checked on the second.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata, spearmanr

import copula_transport as ct


def halves(frame):
    return frame[: len(frame) // 2], frame[len(frame) // 2 :]


def side_by_side(panel):
    return pd.concat({name: panel[name].iloc[:, 0] for name in panel.names}, axis=1)


def by_pair(table):
    return table.set_index(["x", "y"]).sort_index()


def stocks(prices, sectors):
    def share(table, count=6000):
        top = table[table["spearman"] > 0].head(count)
        return np.mean(sectors[top["x"]].to_numpy() == sectors[top["y"]].to_numpy())

    ct.pair_table(prices.iloc[:, :30], given="market", beyond="gaussian")
    for options in ({}, {"given": "market"}, {"given": "others"}, {"beyond": "gaussian"}):
        start = time.process_time()
        table = ct.pair_table(prices, n_jobs=1, **options)
        found = table[table["pvalue_adjusted"] <= 0.05]
        print(
            f"{options}: {time.process_time() - start:.1f} CPU s, {len(found):,} discoveries; in "
            f"one sector, {share(table):.0%} of the strongest 6,000 and "
            f"{share(found, len(found)):.0%} of positive discoveries;",
            found["pattern"].value_counts().to_dict(),
        )
    changes = np.log(prices).diff()[1:]
    for name, values in (("Pearson", changes), ("Spearman", changes.rank())):
        z = (values - values.mean()) / values.std()
        left = z - np.outer(z.mean(axis=1), z.corrwith(z.mean(axis=1)) / z.mean(axis=1).std())
        i, j = np.triu_indices(z.shape[1], 1)
        top = np.argsort(-np.corrcoef(left.T)[i, j])[:6000]
        same = sectors[z.columns].to_numpy()
        print(f"{name} net of a linear market: {np.mean(same[i[top]] == same[j[top]]):.0%}")
    early, late = (by_pair(ct.pair_table(half, given="others")) for half in halves(prices))
    links = (early["pvalue_adjusted"] <= 0.05) & (early["spearman"] > 0)
    kept = (late["pvalue"] <= 0.05) & (late["spearman"] > 0)
    print(
        f"Direct links: {links.sum()}, {kept[links].mean():.0%} again;",
        f"others {kept[~links].mean():.0%}",
    )
    early, late = (by_pair(ct.pair_table(half, beyond="gaussian")) for half in halves(prices))
    early, late = (
        one.assign(excess=(one.lower_tail + one.upper_tail) / 2 - one.gaussian_tail)
        for one in (early, late)
    )
    heavy = (early["pvalue"] <= 0.05) & (early["pattern"] != "v")
    print(
        f"Later excess of the tails: {late.excess[heavy].mean():.3f} in the {heavy.sum():,} pairs "
        f"flagged early, {late.excess[~heavy].mean():.3f} in the rest;",
        "a pair's asymmetry persists at",
        f"{spearmanr(*(one.lower_tail - one.upper_tail for one in (early, late))).statistic:.2f}",
    )
    first, second = (rankdata(half, axis=0) for half in halves(changes))
    later = np.corrcoef(second.T)
    for name, closeness in (
        ("TDC", -ct.tdc_matrix(halves(prices)[0]).distance.to_numpy()),
        ("Spearman", np.corrcoef(first.T)),
    ):
        best = (closeness - 9 * np.eye(len(later))).argmax(axis=1)
        print(f"Later rho with the hedge by {name}: {later[range(len(later)), best].mean():.3f}")


def banks(spreads):
    for half in halves(spreads):
        model = ct.CopulaClustering().fit(half)
        table = ct.pair_table(half, beyond="gaussian")
        print(half.index[[0, -1]].date, model.labels_, "span", model.recipe_.span)
        print(table["pattern"].value_counts().to_dict())
        print(table[["lower_tail", "upper_tail", "gaussian_tail"]].mean().round(2).to_dict())
        print(model.tails().round(2).to_string())


def curves(us, japan):
    both = pd.concat({"US": us, "Japan": japan}, axis=1, sort=True).dropna()
    for half in halves(both):
        print(half.index[[0, -1]].date)
        print(ct.pair_table(half)[["x", "y", "tdc", "spearman", "lag", "lag_tdc"]].round(2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    banks(side_by_side(ct.read(data / "bank_cds.csv", channels="5Y")))
    files = {"us_treasury.csv": "10 Yr", "japan_jgb.csv": "10Y"}
    curves(*(ct.read(data / "exports" / f)[tenor].iloc[:, 0] for f, tenor in files.items()))
    sectors = pd.read_csv(data / "sp500_sectors.csv", index_col=0)["sector"]
    stocks(side_by_side(ct.read(data / "sp500_prices.csv")), sectors)


if __name__ == "__main__":
    main()
