"""Hugging Face datasets. The library fetches and caches one, and its Arrow files are read as tables."""

from pathlib import Path

from bench.errors import UserError, suggest


def arrow_files(name: str, config: str | None, split: str | None) -> list[Path]:
    """The files of one split, or of all."""
    from datasets import load_dataset

    try:
        splits = load_dataset(name, config)
    except Exception as error:  # Its errors come from the network, the hub and every file format.
        raise UserError(
            f'The Hugging Face dataset "{name}" cannot be loaded: {error}\n'
            "Check its name, or download its files elsewhere and give their path with --corpus."
        ) from error
    if split and split not in splits:
        raise UserError(f'"{name}" has no split "{split}". {suggest(split, splits)}')
    chosen = [split] if split else sorted(splits)
    return [Path(file["filename"]) for part in chosen for file in splits[part].cache_files]
