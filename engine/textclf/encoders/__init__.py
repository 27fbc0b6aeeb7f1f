"""Pretrained Hugging Face encoders, for the models that build on one."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.encoders.embedder import SentenceEmbedder
    from textclf.encoders.encoder import Encoder
    from textclf.encoders.locating import choose_encoder, encoder_at_hand, fetch_encoder

__all__ = ["Encoder", "SentenceEmbedder", "choose_encoder", "encoder_at_hand", "fetch_encoder"]
__getattr__ = lazy_exports(
    __name__,
    {
        "Encoder": "encoder",
        "SentenceEmbedder": "embedder",
        "choose_encoder": "locating",
        "encoder_at_hand": "locating",
        "fetch_encoder": "locating",
    },
)
