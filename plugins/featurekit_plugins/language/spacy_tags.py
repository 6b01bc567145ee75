"""Tagging and parsing with spaCy."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

from featurekit import FeaturekitError, Step, TaggedToken, Tags, Transcript, models
from featurekit_plugins.language.pipelines import import_spacy, pipeline_folder
from featurekit_plugins.language.refusals import require_language
from featurekit_plugins.language.tagger_input import as_written, settled_upos

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PIPELINE = "en_core_web_sm"
_PIECE_WORDS, _BATCH_PIECES = 250, 32
_MARKS = frozenset(",;:.?!")


class SpacyTags(Step):
    """Parts of speech, lemmas and dependency parses, from a spaCy pipeline.

    Each of the transcript's sentences is tagged alone, without fillers, fragments or markup. So that a file's
    conventions do not change the tags, the sentence is first written as prose: a capital on the first word
    and on the English "I", straight apostrophes, no quotation marks, a comma for a dash or bracket, and a
    closing mark. A sentence all in capitals is lower-cased first. Other capitals and commas stay as typed.
    An English noun's "'s" is written as "is" or "has" where the next word shows it to be a verb: an -ing
    form, an article, "not", "been" or a common preposition. Before an adjective it is often still mistagged.

    spaCy splits contractions ("is", "n't") and hyphenated words. The parser may find several roots in a
    run-on sentence, and one of over 250 words is parsed in pieces. A transcript in another language than
    the pipeline's fails.
    """

    reference: ClassVar[str] = "spaCy, https://spacy.io"
    libraries: ClassVar[tuple[str, ...]] = ("spacy", "thinc")

    model: str = DEFAULT_PIPELINE
    """A spaCy pipeline in the transcripts' language: its name or its folder."""

    def models(self) -> list[str]:
        return [self.model]

    def compute(self, transcript: Transcript) -> Tags:
        pipeline = _pipeline(self.model)
        require_language(transcript, pipeline.lang or "", option="tags.model=NAME")
        sentences = [_pieces(as_written(one, transcript.language)) for one in transcript.sentences]
        untagged = (_doc(pipeline, piece) for pieces in sentences for piece in pieces)
        # Batches never span recordings, so that no result depends on the other recordings of the run.
        docs = pipeline.pipe(untagged, batch_size=_BATCH_PIECES)
        tagged = tuple(_tokens(islice(docs, len(pieces))) for pieces in sentences)
        parsed = any("token.dep" in pipeline.get_pipe_meta(name).assigns for name in pipeline.pipe_names)
        return Tags(tagged, transcript.language, parsed)


def _pieces(words: list[str]) -> list[str]:
    return [" ".join(words[start : start + _PIECE_WORDS]) for start in range(0, len(words), _PIECE_WORDS)]


def _doc(pipeline: "Language", text: str) -> "Doc":
    """Marks are tokenised apart, or "I." would be one token, and then closed up as the tagger expects."""
    doc = pipeline.make_doc(text)
    spaces: Any = doc.to_array(["SPACY"]).reshape(-1)
    spaces[[token.i - 1 for token in doc if token.text in _MARKS]] = 0
    return doc.from_array(["SPACY"], spaces)


def _tokens(pieces: "Iterator[Doc]") -> tuple[TaggedToken, ...]:
    tokens: list[TaggedToken] = []
    for doc in pieces:
        if not doc.has_annotation("POS"):
            raise FeaturekitError(
                "The spaCy pipeline gives no parts of speech. Choose another with --set tags.model=NAME."
            )
        offset = len(tokens)
        tokens += [
            TaggedToken(
                token.text,
                token.lemma_ or token.lower_,
                settled_upos(token.text, token.pos_ or "X"),
                token.tag_,
                token.dep_,
                -1 if token.head.i == token.i else offset + token.head.i,
            )
            for token in doc
        ]
    return tuple(tokens)


@models.loader
def _pipeline(name: str) -> "Language":
    spacy = import_spacy()
    from thinc.api import use_ops

    # NumPy's BLAS multiplies these matrices faster than the one that spaCy bundles.
    with use_ops("numpy", use_blis=False):
        pipeline: Language = spacy.load(pipeline_folder(models.path(name)), exclude=["ner", "senter"])
    for _, component in pipeline.pipeline:
        if isinstance(component, spacy.pipeline.Lemmatizer):
            # It would search a list of every lemma for each new word.
            index = component.lookups.get_table("lemma_index", {})
            index.update({upos: frozenset(lemmas) for upos, lemmas in index.items()})
    return pipeline
