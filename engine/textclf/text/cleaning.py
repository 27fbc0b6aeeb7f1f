"""Dropping HTML tags, web addresses and e-mail addresses. Arrow's patterns run in linear time on any text."""

import re

import pyarrow.compute as pc

from textclf.data.arrays import Strings, strings

# The last two leave <name@example.org> alone, and still take a tag with an address in an attribute.
_HTML = r"(?is)<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->|</?[a-z!][^<>@]*>|<[a-z]+\s[^<>]*>"
_URL = r"(?i)\b(?:(?:https?|ftp)://|www\.)[!-~]+"
_EMAIL = r"[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+"
_FENCE = "\ufdd0"  # Unicode sets it aside for a program's own use.
_FENCED = re.compile(f"{_FENCE}([^{_FENCE}]*){_FENCE}")


def strip_markup(texts: Strings, html: bool, urls: bool, emails: bool) -> Strings:
    for pattern in markup_patterns(html, urls, emails):
        texts = pc.replace_substring_regex(texts, pattern, " ")
    return texts


def blank_markup(texts: list[str], html: bool, urls: bool, emails: bool) -> list[str]:
    """With a space for each character that `strip_markup` drops, so that the rest keep their places."""
    for pattern in markup_patterns(html, urls, emails):
        unfenced = strings([text.replace(_FENCE, "\ufffd") for text in texts])
        fenced = pc.replace_substring_regex(unfenced, pattern, f"{_FENCE}\\0{_FENCE}").to_pylist()
        texts = [_FENCED.sub(lambda match: " " * len(match[1]), text) for text in fenced]
    return texts


def markup_patterns(html: bool, urls: bool, emails: bool) -> list[str]:
    return [pattern for wanted, pattern in ((html, _HTML), (urls, _URL), (emails, _EMAIL)) if wanted]
