"""The transcript step."""

import codecs
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import field_validator

from featurekit import Problem, Step, Token, Transcript, TranscriptSource, Turns, Utterance, tokenize
from featurekit_plugins.speakers import timeline
from featurekit_plugins.speakers.choice import is_everyone, with_choice
from featurekit_plugins.speakers.speaker_turns import read_turn_file
from featurekit_plugins.speakers.timed_words import cut_at_pauses

_ACROSS_AN_EDGE = (
    "The manifest's start or end falls inside an utterance with no word times. All of its words go to the "
    "side that holds its middle."
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]{12}")


class ReadTranscript(Step):
    """Timed utterances by speaker, from a transcript file or from speech recognition.

    Words are as spoken. A contraction is one word, and case and apostrophe style are folded. Repetitions and
    retracings count. Fillers, fragments and unintelligible stretches are kept apart, and markup is dropped.
    In punctuated text, terminators and changes of speaker end a sentence; in other text, utterances do.
    Timed words are cut into utterances at gaps of 0.5 s. `docs/transcripts.md` has the rules in full.
    """

    libraries: ClassVar[tuple[str, ...]] = ("beautifulsoup4", "regex")

    encoding: str | None = None
    """For files that are not UTF-8 or Windows-1252 and have no byte-order mark, such as `gb2312`."""
    tier: tuple[str, ...] = ()
    """The TextGrid or ELAN tiers that hold the speech, where that is not clear from the file."""
    repairs: Literal["keep", "drop"] = "keep"
    """Whether words count that a CHAT file marks as repeated or retraced."""
    language: str | None = None
    """A code such as `en` or `es`. By default it is what the file states, or else English."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError("there is no such encoding; try cp1251, shift_jis or mac_roman") from None

    @field_validator("language")
    @classmethod
    def _known_language(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[a-z]{2,3}", code := _language_code(name)):
            raise ValueError("give the language as a code, such as en, es or zh")
        return name and code

    def compute(
        self,
        transcript_source: TranscriptSource | Problem | None,
        turns_source: TranscriptSource | Problem | None,
        speaker: str,
        recognised: Transcript | None = None,
        speaker_turns: Turns | None = None,
    ) -> Transcript:
        if recognised is None:
            transcript, origin = self._typed(transcript_source, turns_source, speaker)
        else:
            transcript, origin = _cut(recognised), "asr"
            if speaker_turns and speaker_turns.labelled:
                transcript = _labelled(transcript, speaker_turns.labelled, speaker_turns.roles)
            transcript = with_choice(transcript, speaker)
        language = self.language or _language_code(transcript.language)
        utterances = transcript.utterances
        if language != "en" and not transcript.coded:
            utterances = tuple(_with_fillers_of(language, one) for one in utterances)
        if self.repairs == "drop":
            utterances = tuple(map(_text_without_repairs, utterances))
        facts = {
            "transcript_source": origin,
            "language": language,
            "speaker": ", ".join(transcript.chosen or ["all"]),
        }
        return replace(
            transcript,
            utterances=utterances,
            language=language,
            drop_repairs=self.repairs == "drop",
            notices=(*transcript.notices, *_notices(transcript, speaker)),
            facts=transcript.facts | facts,
        )

    def _typed(
        self,
        source: TranscriptSource | Problem | None,
        turns: TranscriptSource | Problem | None,
        speaker: str,
    ) -> tuple[Transcript, str]:
        if isinstance(source, Problem):
            raise source
        if source is None or source.format.holds == "turns":
            raise Problem(
                "it has no transcript. Use --asr missing to transcribe the recordings that lack one, "
                "or --asr all so that every transcript is made the same way."
            )
        transcript = _cut(source.read(encoding=self.encoding, tiers=self.tier))
        if turns is not None and transcript.timed and not _names_the_speaker(transcript, speaker):
            try:
                transcript = _labelled(transcript, timeline.turns_of(read_turn_file(turns).utterances), {})
            except Problem:
                if not is_everyone(speaker):
                    raise
        # The whole file tells who the participant is, even if they are silent in the window.
        transcript = with_choice(transcript, speaker)
        if source.start or source.end is not None:
            if transcript.utterances and not transcript.timed:
                raise Problem(
                    "it has no times, so the manifest's start and end cannot be applied to it. Give a timed "
                    "transcript, or put this part's words in the manifest's text column."
                )
            kept = timeline.window(transcript.utterances, source.start, source.end)
            notices = (_ACROSS_AN_EDGE,) * timeline.crosses(transcript.own, [source.start, source.end])
            transcript = replace(transcript, utterances=tuple(kept), notices=transcript.notices + notices)
        if (
            turns is not None
            and not transcript.timed
            and transcript.chosen is None
            and not is_everyone(speaker)
        ):
            notice = "The transcript has no times or speaker labels, so text features cover all of its words."
            transcript = replace(transcript, notices=(*transcript.notices, notice))
        return transcript, source.format.name


def _cut(transcript: Transcript) -> Transcript:
    utterances = cut_at_pauses(transcript.utterances)
    if len(utterances) > len(transcript.utterances) and all(one.start is not None for one in utterances):
        utterances.sort(key=lambda one: one.start or 0)  # Someone else may have spoken in the pause.
    return replace(transcript, utterances=tuple(utterances))


def _labelled(transcript: Transcript, turns: Sequence[timeline.Turn], roles: Mapping[str, str]) -> Transcript:
    utterances = timeline.label(transcript.utterances, turns)
    if utterances and all(one.speaker is None for one in utterances):
        raise Problem("none of its speech lies in the speaker turns. Check that both are of this recording.")
    return replace(transcript, utterances=tuple(utterances), roles=dict(roles))


def _names_the_speaker(transcript: Transcript, speaker: str) -> bool:
    if is_everyone(speaker):
        return len({one.speaker for one in transcript.utterances}) > 1
    with suppress(Problem):
        return with_choice(transcript, speaker).chosen is not None
    return False


def _language_code(name: str) -> str:
    name = name.strip().lower()
    if name in ("", "en", "eng", "english", "und"):
        return "en"
    import langcodes

    try:
        return langcodes.Language.get(name).language or "en"
    except (ValueError, AssertionError):
        return name[:20]


def _with_fillers_of(language: str, utterance: Utterance) -> Utterance:
    """Readers take text for English, but "er" and "um" are words in German."""
    tokens = (
        Token(one.text) if one.kind == "filler" and tokenize(one.text, language)[0].kind == "word" else one
        for one in utterance.tokens
    )
    return replace(utterance, tokens=tuple(tokens))


def _text_without_repairs(utterance: Utterance) -> Utterance:
    kept = [token for token in utterance.tokens if not token.repaired]
    same = len(kept) == len(utterance.tokens)
    return utterance if same else replace(utterance, text=Utterance.from_tokens(kept).text)


def _notices(transcript: Transcript, speaker: str) -> list[str]:
    notices = []
    unlabelled = transcript.machine and all(one.speaker is None for one in transcript.utterances)
    if unlabelled and transcript.tokens and not is_everyone(speaker):
        notices.append(
            "Speech recognition does not tell speakers apart, so any interviewer's words count as the "
            "participant's. Add a turn file or, if one person speaks, use --speaker all."
        )
    if transcript.chosen and any(one.speaker is None and one.tokens for one in transcript.utterances):
        notices.append("Some words have no speaker, and were not counted as the chosen speaker's.")
    if any(not one.text.isascii() and _UNSPACED.search(one.text) for one in transcript.own):
        notices.append("The text has no spaces between words, so each unbroken run counts as one word.")
    return notices
