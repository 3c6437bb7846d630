"""A board's figures: Skreta et al.'s figures 2 to 4, Cevik et al.'s 9 to 11, and accuracy against cost."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bench.report.boards.board import RANKED_BY, Board
from bench.report.boards.entries import Entry
from bench.report.plotting import shortened
from bench.report.statistics import wilcoxon_p_value

_IN_MATRIX = 14
_REFERENCES = ("cnn_control", "cnn_control_global", "svm", "majority")


def board_figures(entries: Sequence[Entry], board: Board) -> dict[str, Figure]:
    """`entries` are ranked. An asterisk marks one with changed settings or another note."""
    names = [shortened(entry.result.model) + "*" * bool(entry.notes) for entry in entries]
    figures = {}
    if len(entries) > 1:
        figures["differences"] = _differences(entries[:_IN_MATRIX], names[:_IN_MATRIX])
        figures["gains"] = _gains(entries, names)
    if board.track == "supervised":
        figures["folds"] = _folds(entries, names)
    if any(row.fit_seconds is not None for row in board.rows):
        figures["cost"] = _cost(board, names)
    return figures


def _differences(entries: Sequence[Entry], names: Sequence[str]) -> Figure:
    side = 3 + 0.62 * len(entries)
    axes = (figure := Figure(figsize=(side + 1, side), layout="constrained")).subplots()
    scores = 100 * np.array([entry.scores[RANKED_BY] for entry in entries])
    differences = scores[:, None] - scores
    reach = max(differences.max(), 1)
    figure.colorbar(
        axes.imshow(differences, cmap="RdBu", vmin=-reach, vmax=reach), shrink=0.6, label="points"
    )
    for (row, column), difference in np.ndenumerate(differences):
        if row != column:
            p_value = wilcoxon_p_value(entries[row].accuracies, entries[column].accuracies)
            text = f"{difference:+.1f}\n" + (
                "p<.001" if p_value < 0.001 else f"p={p_value:.3f}".replace("=0.", "=.")
            )
            colour = "white" if abs(difference) > 0.6 * reach else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set_title("Macro accuracy, row less column\nOne-sided Wilcoxon test over abbreviations, uncorrected")
    return figure


def _gains(entries: Sequence[Entry], names: Sequence[str]) -> Figure:
    others = range(1, len(entries))
    reference = next(
        (n for model in _REFERENCES for n in others if entries[n].result.model == model), others[-1]
    )
    gains = 100 * (entries[0].accuracies - entries[reference].accuracies)
    rows = _training_rows(entries)
    figure = Figure(figsize=(10 if rows else 6, 3.8), layout="constrained")
    figure.suptitle(f"Gain of {names[0]} over {names[reference]}, by abbreviation")
    histogram, *scatter = figure.subplots(1, 1 + bool(rows), squeeze=False)[0]
    histogram.hist(gains, np.arange(gains.min() // 5 * 5 - 2.5, gains.max() + 7.5, 5), edgecolor="white")
    histogram.set(xlabel="points of accuracy", ylabel="abbreviations")
    histogram.yaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in scatter:
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.scatter(rows, gains, alpha=0.7)
        axes.set(xlabel="own training rows of the rarest sense", ylabel="points of accuracy", xscale="symlog")
        axes.set_xlim(left=-0.3)
    return figure


def _training_rows(entries: Sequence[Entry]) -> list[int]:
    """From any model on the board that records them. A one-sense abbreviation has no record."""
    for entry in entries:
        fits = entry.result.folds[0].get("abbreviations", {})
        if any("own_training_rows" in fit for fit in fits.values()):
            shorts = entry.runs[0].outcomes.abbreviations
            return [min(fits.get(short, {}).get("own_training_rows", [0])) for short in shorts]
    return []


def _folds(entries: Sequence[Entry], names: Sequence[str]) -> Figure:
    figure = Figure(figsize=(10, 1.2 + 0.3 * len(entries)), layout="constrained")
    folds = [[scores for run in entry.runs for scores in run.fold_scores()] for entry in entries]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, metric, label in zip(
        panels, (RANKED_BY, "macro_f1"), ("macro accuracy", "macro-F1"), strict=True
    ):
        axes.boxplot([[100 * fold[metric] for fold in its] for its in folds], orientation="horizontal")
        axes.set(xlabel=f"{label} of each fold (%)")
    _name_rows(panels[0], names, first=1)
    return figure


def _cost(board: Board, names: Sequence[str]) -> Figure:
    """A row for each model, since labels on a scatter would overlap."""
    figure = Figure(figsize=(10, 1.2 + 0.3 * len(names)), layout="constrained")
    accuracy, cost = figure.subplots(1, 2, sharey=True)
    for place, row in enumerate(board.rows):
        estimate = row.metrics[RANKED_BY]
        accuracy.plot([100 * estimate.low, 100 * estimate.high], [place, place], color="C0")
        accuracy.plot(100 * estimate.value, place, "o", color="C0")
        if row.fit_seconds is not None:
            cost.plot(max(row.fit_seconds, 0.01), place, "o", color="C1")
    accuracy.set(xlabel="macro accuracy (%), with its 95% interval")
    cost.set(xlabel="fit time (s)", xscale="log")
    cost.grid(axis="y", alpha=0.3)
    _name_rows(accuracy, names, first=0)
    return figure


def _name_rows(axes: Axes, names: Sequence[str], first: int) -> None:
    axes.set_yticks(range(first, first + len(names)), names)
    axes.set_ylim(first + len(names) - 0.5, first - 0.5)
