import pytest

import featurekit
from support import STUDY


@pytest.mark.slow
def test_the_clinical_recipe_separates_the_groups_as_they_were_made():
    matrix = featurekit.extract(STUDY, recipe="clinical", metadata=STUDY / "labels.csv", jobs=1)
    assert not matrix.failed
    fluent, hesitant = (matrix.features[matrix.metadata["group"] == name] for name in ("fluent", "hesitant"))
    for higher in ["fluency__fillers_per_100", "syntax__pronoun_noun_ratio", "lexicon__frequency"]:
        assert hesitant[higher].min() > fluent[higher].max(), higher
    for lower in ["fluency__words_per_minute", "fluency__mean_utterance_words", "turns__word_share"]:
        assert hesitant[lower].max() < fluent[lower].min(), lower
