"""Leaderboards as Markdown. Every name is escaped, so that it stays text."""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from bench.cards import DataCard, PublishedFigure
from bench.harness.results import Failure
from bench.report.boards.board import RANKED_BY, Board, Estimate, Row

# An underscore inside a word is no emphasis, and model names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")
_COLUMNS = {
    RANKED_BY: "macro accuracy",
    "micro_accuracy": "micro accuracy",
    "macro_f1": "macro-F1",
    "weighted_f1": "weighted F1",
}
_KEY = (
    "Scores are percentages and means over seeds, with ± the deviation over folds and seeds, and 95% "
    "intervals in brackets. ● marks the models whose macro accuracy is not significantly below the best's "
    "(paired bootstrap, Holm's correction, 5%). Fit time leaves out what runs share, such as vectors and "
    "pre-training. In figures, an asterisk marks an entry that has a note."
)


class Page(BaseModel):
    dataset: str
    description: str
    boards: list[Board]
    failures: list[Failure]
    published: list[PublishedFigure]


def escaped(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def index_page(pages: dict[str, Page]) -> str:
    rows = []
    for file, page in pages.items():
        link = f"[{escaped(page.dataset)}]({file}.md)"
        rows += [
            [
                link,
                escaped(_title(b)),
                escaped(_name(b.rows[0])),
                _estimate(b.rows[0].metrics[RANKED_BY]),
                str(len(b.rows)),
            ]
            for b in page.boards
        ]
        rows += [[link, "not run", "", "", "0"]] * (not page.boards)
    table = _table(["dataset", "board", "best", "macro accuracy", "entries"], rows)
    return f"# Leaderboards\n\n`bench leaderboard` writes these pages from saved predictions.\n\n{table}\n"


def dataset_page(page: Page, card: DataCard | None, figures: Sequence[Sequence[str]]) -> str:
    """`figures` are the files of each board."""
    parts = [f"# {escaped(page.dataset)}", escaped(f"{page.description}. {card.protocol}") if card else ""]
    for board, files in zip(page.boards, figures, strict=True):
        parts += [
            f"## {escaped(_title(board))}",
            *_board(board),
            *(f"![{f.rpartition('-')[2][:-4]}]({f})" for f in files),
        ]
    if page.boards:
        parts.append(_KEY)
    elif card:
        data = " --data PATH" * bool(card.access or (card.test_share and card.source_of))
        parts += [
            "No run is saved yet. This fills the page:",
            f"```sh\nbench sweep --model svm --model cnn_relatives_hp --dataset {card.name}{data}\n"
            "bench leaderboard\n```",
        ]
    if page.failures:
        rows = [[escaped(f.model), f.track, str(f.seed), escaped(f.kind)] for f in page.failures]
        parts += ["## Failed runs", _table(["model", "track", "seed", "outcome"], rows)]
    if page.published:
        rows = [
            [*map(escaped, (f.work, f.model, f.metric)), f"{100 * f.value:.4g}", escaped(f.protocol)]
            for f in page.published
        ]
        parts += [
            "## Published figures",
            "These follow other protocols, and are not comparable with our runs.",
        ]
        parts.append(_table(["source", "model", "metric", "%", "protocol"], rows))
    return "\n\n".join(filter(None, parts)) + "\n"


def _title(board: Board) -> str:
    resources = [" + ".join(names) for names in (board.corpus, board.ontology) if names]
    return ", ".join([f"{board.track.capitalize()} track", *resources]) + " (partial data)" * board.partial


def _name(row: Row) -> str:
    return row.model + (f" ({'; '.join(row.notes)})" if row.notes else "")


def _board(board: Board) -> list[str]:
    has_parts = board.rows[0].test_part_macro_accuracy is not None
    rows = [
        [
            "●" * row.as_good_as_best,
            escaped(_name(row)),
            escaped(row.encoder or ""),
            ", ".join(name for name, read in (("corpus", row.corpus), ("ontology", row.ontology)) if read),
            str(len(row.seeds)),
            *(_estimate(row.metrics[name]) for name in _COLUMNS),
            *[f"{100 * (row.test_part_macro_accuracy or 0):.1f}"] * has_parts,
            "" if row.fit_seconds is None else f"{row.fit_seconds:,.1f}",
            "" if row.mentions_per_second is None else f"{row.mentions_per_second:,.0f}",
        ]
        for row in board.rows
    ]
    summary = (
        f"{board.n_mentions:,} mentions in {board.n_groups:,} groups of documents. "
        "Always giving each abbreviation's commonest test sense would score "
        f"{100 * board.majority_rate:.1f} macro accuracy."
    )
    headings = ["", "model", "encoder", "reads", "seeds", *_COLUMNS.values()]
    headings += [*["macro accuracy, test part"] * has_parts, "fit (s)", "mentions/s"]
    return [summary, _table(headings, rows)]


def _estimate(estimate: Estimate) -> str:
    deviation = "" if estimate.deviation is None else f" ±{100 * estimate.deviation:.1f}"
    return (
        f"**{100 * estimate.value:.1f}**{deviation} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
