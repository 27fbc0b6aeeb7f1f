"""Dropping HTML tags, web addresses and e-mail addresses. Arrow's patterns run in linear time on any text."""

import pyarrow.compute as pc

from textclf.data.arrays import Strings

# The last two leave <name@example.org> alone, and still take a tag with an address in an attribute.
_HTML = r"(?is)<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->|</?[a-z!][^<>@]*>|<[a-z]+\s[^<>]*>"
_URL = r"(?i)\b(?:(?:https?|ftp)://|www\.)[!-~]+"
_EMAIL = r"[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+"


def strip_markup(texts: Strings, html: bool, urls: bool, emails: bool) -> Strings:
    for wanted, pattern in ((html, _HTML), (urls, _URL), (emails, _EMAIL)):
        if wanted:
            texts = pc.replace_substring_regex(texts, pattern, " ")
    return texts
