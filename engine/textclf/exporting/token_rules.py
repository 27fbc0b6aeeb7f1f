"""A model's cleaning and tokenising as data, for a script that has none of our code."""

from typing import TYPE_CHECKING, Any

from textclf.sessions.checkpoint import Assets
from textclf.settings import Settings
from textclf.text import cleaning, tokenizer
from textclf.text.pipeline import END, UNKNOWN, TextPipeline

if TYPE_CHECKING:
    from textclf.encoders import Encoder


def cleaning_patterns(settings: Settings) -> list[str]:
    """What a space replaces, in order."""
    return cleaning.markup_patterns(settings.strip_html, settings.strip_urls, settings.strip_emails)


def word_rules(assets: Assets) -> dict[str, Any]:
    from textclf.training.network_scorer import PIPELINE_FILE

    pipeline = TextPipeline.model_validate_json(assets[PIPELINE_FILE])
    rules, replacements = pipeline.tokenizer, []
    if rules.digits != "keep":
        replacements.append((tokenizer.DIGIT.pattern, rules.change_digits("1")))
    if rules.pattern == "joined_letters":
        replacements.append((tokenizer.NOT_LETTER.pattern, ""))
    return {
        "decode_entities": rules.strip_html,
        "same": {chr(old): chr(new) if new else "" for old, new in tokenizer.SAME.items()},
        "lowercase": rules.lowercase,
        "replacements": replacements,
        "token": tokenizer.TOKEN[rules.pattern].pattern,
        "stop_words": sorted(rules.stop_words),
        "unknown": UNKNOWN,
        "end": [END] if pipeline.end_token else [],
        **pipeline.model_dump(include={"max_tokens", "keep_last", "words"}),
    }


def piece_rules(encoder: "Encoder", settings: Settings) -> tuple[Any, int]:
    """An encoder's tokeniser, set to cut where training did, and how much of a text it is shown."""
    from textclf.encoders.encoder import EncoderTokenizer

    ours = EncoderTokenizer(encoder, settings)
    return ours.tokenizer, ours.most_characters
