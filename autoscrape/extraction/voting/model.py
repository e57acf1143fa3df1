"""What weighs the votes: trained elections, and what users taught on top of them."""

from __future__ import annotations

from dataclasses import dataclass, field

from autoscrape.extraction.blocks.genes import BlockGenes

DEFAULT_THRESHOLD = 0.3
UNKNOWN_SITE = ""

Weights = dict[str, dict[str, float]]  # by the voter's relation to the candidate, then by signal


@dataclass
class Weighting:
    """One election's weights."""

    weights: Weights
    threshold: float | None = None
    tag_weights: dict[str, float] = field(default_factory=dict)


@dataclass(kw_only=True)
class Overlay(Weighting):
    """What a user taught one election. It is added to the installed weights."""

    election: str
    sites: list[str]  # on which it was taught
    has_pages: bool = False  # Its pages were kept, so that it can be fitted again.

    def applies_to(self, site: str | None) -> bool:
        return len(self.sites) != 1 or self.sites[0] in (site, UNKNOWN_SITE)


@dataclass
class Model:
    """What it leaves out comes from its `base`, the installed model."""

    elections: dict[str, Weighting] = field(default_factory=dict)
    block_genes: BlockGenes | None = None
    overlays: list[Overlay] = field(default_factory=list)
    taught_fields: dict[str, str] = field(default_factory=dict)  # with their page types
    pages_digest: str = ""  # It tells the file of the labelled pages behind the overlays.
    pages: str = ""  # A file of format 2 holds those pages itself, packed.
    base: Model | None = None

    @property
    def genes(self) -> BlockGenes:
        return self.block_genes or (self.base.genes if self.base else BlockGenes())

    def trained(self, election: str) -> Weighting | None:
        return self.elections.get(election) or (self.base.trained(election) if self.base else None)

    def weightings(self, election: str, site: str | None) -> list[Weighting]:
        """Those whose opinions add up on this site. Empty where the election is unknown."""
        taught = [o for o in self.overlays if o.election == election and o.applies_to(site)]
        if trained := self.trained(election):
            return [trained, *taught]
        return [*taught] if election in map(taught_election, self.taught_fields) else []


def taught_election(name: str) -> str:
    """Apart from the shipped elections, one of which may some day have the same name."""
    return f"taught {name}"
