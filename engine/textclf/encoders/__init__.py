"""Pretrained Hugging Face encoders, for the models that build on one."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.encoders.embedder import SentenceEmbedder as SentenceEmbedder
    from textclf.encoders.encoder import Encoder as Encoder
    from textclf.encoders.locating import choose_encoder as choose_encoder
    from textclf.encoders.locating import encoder_at_hand as encoder_at_hand
    from textclf.encoders.locating import fetch_encoder as fetch_encoder

__getattr__ = lazy_exports(__name__)
