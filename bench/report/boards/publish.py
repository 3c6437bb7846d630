"""`bench leaderboard`: an index, and a page, a JSON file and a CSV file for each dataset."""

from pathlib import Path

from bench.data.tables.writing import write_table
from bench.errors import UserError
from bench.harness.results import file_name, saved_failures
from bench.registry import cards_of
from bench.report.boards.board import build_board, ranked
from bench.report.boards.entries import Entry, entries_of, rankable, saved_runs
from bench.report.boards.pages import Page, dataset_page, index_page

_INDEX = "README.md"
_GENERATED = "<!-- Written by `bench leaderboard`. -->\n"


def leaderboard(
    results: str | Path = "results", out: str | Path = "leaderboards", *, figures: bool = True
) -> list[Page]:
    """Write the files into `out`, and return what they hold."""
    runs, failures, out = (
        saved_runs(results),
        saved_failures(Path(results).expanduser()),
        Path(out).expanduser(),
    )
    cards = cards_of("dataset")
    names = {*cards, *(run.result.dataset for run in runs), *(failure.dataset for failure in failures)}
    pages: dict[str, Page] = {}
    texts = {}
    if (out / _INDEX).exists() and not (out / _INDEX).read_bytes().startswith(_GENERATED.encode()):
        raise UserError(
            f"{out / _INDEX} is not a leaderboard's index, and would be replaced. Give another --out."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name in sorted(name for name in names if name not in cards or cards[name].leaderboard):
            card, file = cards.get(name), file_name(name)
            while file.casefold() in map(str.casefold, [*pages, "README"]):
                file += "_"
            rankings = sorted(
                map(ranked, rankable(entries_of([r for r in runs if r.result.dataset == name]))), key=_order
            )
            pages[file] = page = Page(
                dataset=name,
                description=card.description if card else "",
                boards=list(map(build_board, rankings)),
                failures=[failure for failure in failures if failure.dataset == name],
                published=card.published if card else [],
            )
            drawn = _draw(rankings, page, out, file) if figures else [[] for _ in rankings]
            texts[f"{file}.md"] = dataset_page(page, card, drawn)
            if page.boards:
                (out / f"{file}.json").write_text(page.model_dump_json(indent=1) + "\n", encoding="utf-8")
                _write_csv(page, out / f"{file}.csv")
        for file, text in (texts | {_INDEX: index_page(pages)}).items():
            (out / file).write_text(_GENERATED + text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"The leaderboard cannot be written in {out}: {error.strerror}.") from error
    return list(pages.values())


def _order(entries: list[Entry]) -> tuple[object, ...]:
    first = entries[0]
    return (
        first.result.partial,
        first.result.track,
        -len(entries),
        first.runs[0].protocol,
        str(first.resources),
    )


def _draw(rankings: list[list[Entry]], page: Page, out: Path, file: str) -> list[list[str]]:
    from bench.report.boards.figures import board_figures
    from bench.report.plotting import save_figures, style

    drawn = []
    for number, (entries, board) in enumerate(zip(rankings, page.boards, strict=True), 1):
        with style():
            named = {
                f"{file}-{number}-{kind}": figure for kind, figure in board_figures(entries, board).items()
            }
            drawn.append([f"figures/{path.name}" for path in save_figures(named, out / "figures")])
    return drawn


def _write_csv(page: Page, path: Path) -> None:
    rows = []
    for number, board in enumerate(page.boards, 1):
        for row in board.rows:
            fields = row.model_dump(exclude={"metrics"})
            cells = {name: "; ".join(map(str, v)) if isinstance(v, list) else v for name, v in fields.items()}
            scores = {f"{name}_{part}": v for name, estimate in row.metrics.items() for part, v in estimate}
            rows.append({"board": number, "track": board.track, "partial": board.partial} | cells | scores)
    write_table(path, [list(rows[0]), *(list(row.values()) for row in rows)])
