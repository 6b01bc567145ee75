"""The histogram of dependency relations."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import ClassVar, Self

from featurekit import Column, Feature, FeaturekitError, Step, Tags, models
from featurekit_plugins.arithmetic import ratio
from featurekit_plugins.language.pipelines import pipeline_meta
from featurekit_plugins.language.spacy_tags import DEFAULT_PIPELINE, SpacyTags
from featurekit_plugins.papers import SYED_2021

_NO_PARSES = (
    "'dependency' needs parsed sentences, and this tagger does not parse. Leave 'dependency' out, or tag "
    "with a spaCy pipeline that has a parser."
)


class Dependency(Feature):
    """The share of each dependency relation, such as subjects, objects and clausal complements.

    There is one column for each label of the spaCy pipeline's parser: the tokens with that label over all
    tokens, so the columns sum to 1. Every sentence is parsed with a closing mark, which counts under `punct`
    whether or not it was typed. Everything is NaN without a word. A tagger that does not parse, such as
    TreeTagger, stops the run.
    """

    reference: ClassVar[str] = f"{SYED_2021}, section 3.3"

    model: str | None = None
    """The spaCy pipeline whose labels are the columns. By default, the one that `tags` uses."""

    def connected(self, inputs: Mapping[str, Step]) -> Self:
        tagger = inputs["tags"]
        if self.model is None and isinstance(tagger, SpacyTags):
            return self.model_copy(update={"model": tagger.model})
        return self

    def columns(self) -> list[Column]:
        return [
            Column(name, "1", f"Share of tokens labelled {label}")
            for label, name in column_names(self._labels()).items()
        ]

    def compute(self, tags: Tags) -> dict[str, float]:
        if not tags.parsed:
            raise FeaturekitError(_NO_PARSES)
        names = column_names(self._labels())
        counts = Counter(token.relation for token in tags.tokens)
        if counts.keys() - names.keys():
            raise FeaturekitError(
                f"The parser gives labels that {self.model or DEFAULT_PIPELINE} lacks, so they have no "
                "column. Name the tagger's pipeline with --set dependency.model=NAME."
            )
        total = counts.total()
        return {name: ratio(counts[label], total) for label, name in names.items()}

    def _labels(self) -> list[str]:
        meta = pipeline_meta(models.path(self.model or DEFAULT_PIPELINE))
        if not (labels := meta.get("labels", {}).get("parser")):
            raise FeaturekitError(_NO_PARSES)
        return list(labels)


def column_names(labels: Iterable[str]) -> dict[str, str]:
    """A distinct lower-case name for each label: "ROOT" is `root`, and "acl:relcl" is `acl_relcl`."""
    names: dict[str, str] = {}
    for label in labels:
        name = stem = "_".join(re.findall(r"[a-z0-9]+", label.lower())) or "label"
        number = 1
        while name in names.values():
            number += 1
            name = f"{stem}_{number}"
        names[label] = name
    return names
