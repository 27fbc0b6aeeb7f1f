"""The data sets that have a built-in name."""

from dataclasses import dataclass
from pathlib import Path

SAMPLE_PATH = Path(__file__).with_name("sample.csv")


@dataclass(frozen=True)
class Builtin:
    description: str
    hub_id: str | None = None
    subset: str | None = None
    text: tuple[str, ...] = ("text",)
    label: tuple[str, ...] = ("label",)
    data_file: str | None = None  # For a repository whose other files have other columns.


BUILTINS = {
    "sample": Builtin("Model-written support messages; needs no network"),
    "ag_news": Builtin("News headlines and summaries, 4 topics", "fancyzhx/ag_news"),
    "20_newsgroups": Builtin("Usenet posts, 20 groups", "SetFit/20_newsgroups", label=("label_text",)),
    "toxic": Builtin(
        "Wikipedia comments, 6 kinds of abuse, multi-label",
        "thesofakillers/jigsaw-toxic-comment-classification-challenge",
        text=("comment_text",),
        label=("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"),
        data_file="train.csv",
    ),
    "rotten_tomatoes": Builtin(
        "Sentences from film reviews, positive or negative", "cornell-movie-review-data/rotten_tomatoes"
    ),
    "tweet_eval": Builtin("Tweets, 3 sentiments", "cardiffnlp/tweet_eval", subset="sentiment"),
    "banking77": Builtin("Questions to a bank, 77 intents", "legacy-datasets/banking77"),
    "go_emotions": Builtin(
        "Reddit comments, 28 emotions, multi-label",
        "google-research-datasets/go_emotions",
        subset="simplified",
        label=("labels",),
    ),
    "imdb": Builtin("Long film reviews, positive or negative", "stanfordnlp/imdb"),
    "sst2": Builtin(
        "Phrases from film reviews, positive or negative", "stanfordnlp/sst2", text=("sentence",)
    ),
}
