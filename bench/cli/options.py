"""Options that several commands take."""

from typing import Annotated

import typer

Data = Annotated[str | None, typer.Option(help="A local copy of the named dataset's files.")]
Inventory = Annotated[str | None, typer.Option(help="The candidate senses: a name, a table or LRABR.")]
Corpus = Annotated[
    list[str] | None, typer.Option(help="A name, table, folder, archive or hf:OWNER/NAME. Repeatable.")
]
Ontology = Annotated[
    list[str] | None, typer.Option(help="A name, OBO file, MeSH file or UMLS release. Repeatable.")
]
Replace = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
