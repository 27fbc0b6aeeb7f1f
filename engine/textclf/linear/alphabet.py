"""What each character becomes, and the part that it plays in a word.

The tokeniser's own rules are applied to one character at a time. The result is decomposed, so that an accent
gives the same letters whether or not it was typed apart, and no character depends on its neighbours.
"""

import unicodedata

import regex

from textclf.text.tokenizer import UNSPACED, Tokenizer

# A letter joins the letters beside it, a mark joins any token, and the last two are each a token.
SPACE, LETTER, MARK, SYMBOL, SYLLABLE = range(5)
ROLE_BITS = 3
_ROLE = regex.compile(
    rf"([\s\p{{Cc}}\u200b])|([\w--{UNSPACED}--\p{{M}}])|([\p{{M}}\p{{Emoji_Modifier}}])|([^{UNSPACED}])|(.)",
    regex.V1,
)
_INVISIBLE = regex.compile(r"[\p{Cf}--\u200b]", regex.V1)


class Alphabet(dict[int, tuple[int, ...]]):
    """From a code point to its glyphs: each a code point, with its role in the lowest bits."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def __missing__(self, code_point: int) -> tuple[int, ...]:
        text = self._tokenizer.change_digits(self._tokenizer.normalise(chr(code_point)))
        if self._tokenizer.lowercase:
            text = text.casefold()  # Unlike lower(), this gives a Greek sigma one form wherever it stands.
        found = _ROLE.finditer(_INVISIBLE.sub("", unicodedata.normalize("NFKD", text)))
        glyphs = tuple(ord(match[0]) << ROLE_BITS | (match.lastindex or 1) - 1 for match in found)
        self[code_point] = glyphs
        return glyphs
