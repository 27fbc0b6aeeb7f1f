"""What the names of columns, files and folders say about their content."""

import re
from functools import lru_cache

from textclf.data.dataset import Split


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TEXT = _words("text texts texte texto testo tekst текст 文本 テキスト 텍스트")
BODY = TEXT | _words(
    """sentence sentences message messages msg content contents body review reviews comment comments tweet
    tweets utterance document doc description question query post article abstract phrase paragraph passage
    narrative complaint feedback sms email mail prompt input transcript premise hypothesis statement
    nachricht kommentar satz inhalt beschreibung commentaire avis contenu mensaje comentario frase mensagem
    messaggio bericht сообщение отзыв комментарий 内容 评论 句子 正文 本文 내용 문장"""
)
TITLE = _words("title subject headline summary heading titel betreff titre titulo título заголовок 标题")
LABEL = _words("label labels etiqueta etichetta étiquette rótulo метка 标签 ラベル 레이블")
CLASS = LABEL | _words(
    """class classes category categories target targets y intent intents sentiment polarity tag tags topic
    topics emotion emotions genre genres classification stance klasse kategorie classe catégorie categorie
    clase categoria categoría класс категория 类别 分类 カテゴリ 분류"""
)
RATING = _words("rating stars score")
LIKELY_CLASS = RATING | _words("type spam outcome verdict department queue team")
PLURAL = _words("labels classes categories targets intents tags topics emotions genres")
IDENTITY = _words("id ids idx index uuid guid key no nr number unnamed row")
BOOKKEEPING = IDENTITY | _words(
    "timestamp datetime created updated split fold confidence probability prob predicted prediction pred"
)
# Usually beside the point, but someone classifies by each of them when the file offers nothing better.
METADATA = BOOKKEEPING | _words(
    """date time year month day user username author annotator rater agent source lang language locale
    country city location timezone url link file filename path count length len weight version"""
)
SPLIT_COLUMN = _words("split set subset partition fold dataset part usage")
UNLABELLED_FOLDERS = _words("unsup unsupervised unlabeled unlabelled")
_SPLITS = {
    **dict.fromkeys(_words("train training trainset"), Split.TRAIN),
    **dict.fromkeys(_words("validation valid val dev devel development validate devset"), Split.VALIDATION),
    **dict.fromkeys(_words("test testing testset holdout eval evaluation"), Split.TEST),
}
_COLUMN_WORDS = BODY | TITLE | CLASS | LIKELY_CLASS | METADATA


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a name in any convention: 'reviewText_2' gives review, text and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def is_one_of(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether the name is one word of the vocabulary, perhaps with a number."""
    letters = [word for word in words(name) if not word.isdigit()]
    return len(letters) == 1 and letters[0] in vocabulary


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def is_usual_column(cell: str) -> bool:
    """Whether a cell is written as columns are usually named, and not as a phrase that uses such a word."""
    cell = cell.strip()
    if not re.fullmatch(r"[\w.]+(?: \w+)?", cell) or cell.endswith("."):
        return False
    if " " in cell:
        return _COLUMN_WORDS.issuperset(words(cell))
    return mentions(cell, _COLUMN_WORDS) and not cell[-1].isdigit()


def split_named(name: str) -> Split | None:
    """The split that a name such as 'dev' or 'news_train-00001' stands for."""
    found = {_SPLITS[word] for word in words(name) if word in _SPLITS}
    return found.pop() if len(found) == 1 else None


def without_split(name: str) -> str:
    return re.sub(r"[^\W_]+", lambda word: "" if word[0].casefold() in _SPLITS else word[0], name).strip(
        "_-. "
    )


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))


def column_names(cells: list[str]) -> list[str]:
    """Header cells as distinct, non-empty names."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells):
        name = base = " ".join(cell.split()) or unnamed(position)
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)
