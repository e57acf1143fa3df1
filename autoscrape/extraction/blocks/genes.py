"""The settings of stage 1, which the genetic algorithm tunes."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class BlockGenes:
    word_score: float = 1.0  # for each of the genre's words that a tag holds
    substance_score: float = 2.0  # for a price, or for prose
    title_score: float = 2.0
    match_score: float = 2.0  # for a heading that is the whole title
    button_score: float = 1.0
    tag_scores: dict[str, float] = field(default_factory=dict)  # factors, by tag
    depth_weight: float = 0.5
    flag_threshold: float = 0.75
    merge_share: float = 0.5
    growth: float = 0.5  # how much the main block values further strength against further tags
