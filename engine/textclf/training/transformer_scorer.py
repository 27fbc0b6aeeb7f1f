"""Loading a fine-tuned encoder from its checkpoint, with no network access."""

from textclf.encoders.encoder import Encoder, EncoderTokenizer
from textclf.models.transformer import Transformer
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.training.scoring import TorchScorer


class TransformerScorer(TorchScorer):
    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None:
        card, encoder = checkpoint.card, Encoder.from_assets(assets)
        network = Transformer(card.settings, encoder.fine_tuned(checkpoint))
        super().__init__(network, EncoderTokenizer(encoder, card.settings), device, threads)
