"""Getting a pretrained encoder ready to fine-tune."""

from collections.abc import Generator

from textclf.encoders.locating import choose_encoder, fetch_encoder
from textclf.models.defaults import fine_tuning
from textclf.models.transformer import Transformer
from textclf.sessions.events import Notice, Phase
from textclf.training.torch_learner import Prepared, TorchLearner


class TransformerLearner(TorchLearner):
    def prepare(self) -> Generator[Phase | Notice, None, Prepared]:
        job = self.job
        reference = choose_encoder(job.settings, job.train_texts, fine_tuning=True)
        folder = yield from fetch_encoder(reference)
        yield Phase(name="Loading the encoder")
        from textclf.encoders.encoder import Encoder, EncoderTokenizer

        encoder = Encoder.from_folder(folder)
        classifier = encoder.build(job.problem.outputs, job.settings.seed)
        defaults = fine_tuning(len(job.train_texts), len(job.problem.labels), classifier.config.hidden_size)
        settings = job.settings.with_defaults(defaults | {"encoder": reference})
        network = Transformer(settings, classifier).for_training_on(self.device)
        yield Phase(name="Tokenising")
        encode = EncoderTokenizer(encoder, settings).encode
        return Prepared(
            network,
            encoder.assets(network.fixed_state()),
            encode(job.train_texts).ids,
            encode(job.validation_texts).ids,
            vocabulary=classifier.config.vocab_size,
        )
