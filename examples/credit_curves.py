"""Credit curves: who moves together, whose curves move alike, and when that changed.

    python examples/credit_curves.py [FILE]

FILE holds dated spreads by name and tenor. Without it, the curves are simulated.
"""

import sys

import copula_transport as ct


def simulated():
    """Twelve names in three sectors. After 600 days, one bank trades like an energy name."""
    market = ct.simulate_cds(n_names=15, n_days=1200)
    curves = {name: market[name] for name in market if not name.endswith("_5")}
    bank, energy = curves["SIM_BANK_4"], market["SIM_ENERGY_5"]
    bank.iloc[600:] = (energy * bank.iloc[600] / energy.iloc[600]).iloc[600:].round(2)
    return ct.as_panel(curves)


def show(title, model):
    print(f"\n{title}")
    for cluster, members in model.members_.groupby("cluster"):
        print(f"  cluster {cluster}: {', '.join(map(str, members.index))}")


if len(sys.argv) > 1:
    curves = ct.read(sys.argv[1])
else:
    print("These curves are simulated. Pass a file to use your own.")
    curves = simulated()
print(curves)

# Spreads are levels, so every step below works on their changes.
show("Names that move together", ct.CopulaClustering(by="inter").fit(curves))
if len(curves.channels) > 1:
    show("Curves that move alike", ct.CopulaClustering(by="intra", views="pairs").fit(curves))

tenor = curves.channels[len(curves.channels) // 2]
print(f"\nDependence between the names over time, at {tenor}")
print(ct.change_points(curves.select(channels=tenor)).summary())

dates = curves.calendar()[0]
print("\nThe first half against the second")
print(ct.compare_periods(curves, dates[len(dates) // 2], by="inter").summary())
