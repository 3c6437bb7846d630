"""The ensemble that Cevik et al. propose: the mean of any models' probabilities over the candidates."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, Json

from bench.adapters.base import Model, Probabilities, among_candidates, load_senses, save_senses, sense_names
from bench.adapters.storage import load_model, save_model
from bench.digests import digest
from bench.errors import UserError, suggest
from bench.harness.provenance import adapter_digest
from bench.progress import note
from bench.records import Document, mentions_of
from bench.registry import adapter_of, find_card, model_cards
from bench.settings import Settings
from bench.supervision.resources import Resources


def _names(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class VoteSettings(Settings):
    members: Annotated[list[str], BeforeValidator(_names), Field(min_length=2)]
    member_settings: dict[str, Any] | Json[dict[str, Any]] = Field(default={})


class Vote(Model):
    settings_class = VoteSettings
    settings: VoteSettings

    @cached_property
    def members(self) -> list[Model]:
        """Settings come from the card, then the common ones that the vote changes, then `member_settings`."""
        cards = [find_card(name, model_cards(), "model") for name in self.settings.members]
        adapters = list(map(adapter_of, cards))
        if Vote in adapters:
            raise UserError("A vote cannot be a member of a vote. List its members instead.")
        known = {name for adapter in adapters for name in adapter.settings_class.model_fields}
        for name in self.settings.member_settings.keys() - known:
            raise UserError(f'No member has a setting "{name}". {suggest(name, known)}')
        changed = {
            name: getattr(self.settings, name)
            for name, usual in Settings()
            if getattr(self.settings, name) != usual
        }
        members = []
        for card, adapter in zip(cards, adapters, strict=True):
            own = {
                k: v
                for k, v in self.settings.member_settings.items()
                if k in adapter.settings_class.model_fields
            }
            members.append(adapter.build(adapter.settings_class.parse(card.settings | changed | own)))
        return members

    def external_digests(self) -> dict[str, str]:

        described = [
            (adapter_digest(type(m)), m.settings.affecting_results(), m.external_digests())
            for m in self.members
        ]
        return {"members": digest(described)}

    def fit(self, labelled: Sequence[Document], resources: Resources) -> None:
        self._senses = sense_names(resources.inventory)
        for number, (name, member) in enumerate(zip(self.settings.members, self.members, strict=True)):
            note(f"Member {name}")
            member.fit(labelled, resources.under(member.settings, f"member{number}"))

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        """A member with no answer abstains."""
        answers = []
        ballots = (member.predict(documents) for member in self.members)
        for (_, mention), *votes in zip(mentions_of(documents), *ballots, strict=True):
            candidates = self._senses.get(mention.abbreviation, [])
            total: Counter[str] = Counter()
            for vote in votes:
                total.update(among_candidates(vote, candidates))
            answers.append(among_candidates(total, candidates))
        return answers

    def details(self) -> dict[str, Any]:
        return {"members": [member.details() for member in self.members]}

    def save(self, folder: Path) -> None:
        save_senses(self._senses, folder)
        for number, (name, member) in enumerate(zip(self.settings.members, self.members, strict=True)):
            save_model(name, member, folder / f"member{number}")

    def load(self, folder: Path) -> None:
        self._senses = load_senses(folder)
        self.members = [
            load_model(folder / f"member{number}") for number in range(len(self.settings.members))
        ]
