"""chart.py RESULTS.json OUT.svg: each app's time to run and to compile, as a fraction of Halide's."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PANELS = {"": "Time to run", "compile:": "Time to compile"}
COLOURS = {"cpu": "#3b6ea5", "cuda": "#5a9e4b"}


def main(results: Path, picture: Path) -> None:
    rows = [row for row in json.loads(results.read_text()) if row["peer"] == "halide" and row["peer_us"]]
    ratios = {(row["name"], row["target"]): row["heddle_us"] / row["peer_us"] for row in rows}
    apps = list(dict.fromkeys(name for name, _ in ratios if not {":", "/"} & set(name)))
    apps = [app for app in apps if any(name == f"compile:{app}" for name, _ in ratios)] or apps
    targets = [target for target in COLOURS if any(on == target for _, on in ratios)]
    if not apps:
        sys.exit("chart: no app was timed beside Halide")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "heddle", "font.size": 9})
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 0.9 + 0.22 * len(apps) * len(targets)), layout="tight")
    for axis, (prefix, title) in zip(axes, PANELS.items(), strict=True):
        height = 0.8 / len(targets)
        for i, target in enumerate(targets):
            timed = {n: ratios[prefix + app, target] for n, app in enumerate(apps) if (prefix + app, target) in ratios}
            places = [n - 0.4 + (i + 0.5) * height for n in timed]
            axis.bar_label(
                axis.barh(places, list(timed.values()), height, color=COLOURS[target], label=target), fmt=" %.2f"
            )
        axis.axvline(1, color="grey", linestyle="dashed", linewidth=1, zorder=0)
        axis.set(title=f"{title} (Halide = 1, less is better)", xlim=(0, max(1.2, 1.15 * max(ratios.values()))))
        axis.spines[["top", "right"]].set_visible(False)
    axes[0].set_yticks(range(len(apps)), apps)
    axes[0].invert_yaxis()
    if len(targets) > 1:
        axes[1].legend(*axes[0].get_legend_handles_labels(), loc="lower right")
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
