"""Getting a network over words ready to train: its vocabulary, vectors and device."""

from collections.abc import Generator
from math import ceil

import numpy as np
import torch
from safetensors.numpy import save

from textclf.analysis.problem import Floats
from textclf.errors import DataError
from textclf.models.network import new_network
from textclf.sessions.checkpoint import Assets, Weights
from textclf.sessions.events import Notice, Phase, Started
from textclf.text.pipeline import FittedText, fit_text
from textclf.text.tokenizer import Tokenizer
from textclf.text.vectors import Vectors, read_vectors
from textclf.training.cpu import keep_freed_memory
from textclf.training.crew import crew_for
from textclf.training.criterion import Criterion
from textclf.training.devices import arithmetic_on, choose_device, describe_device, uses_bfloat16
from textclf.training.learner import Job, LearnerEvent
from textclf.training.loop import Loop
from textclf.training.network_scorer import PIPELINE_FILE, VECTORS_FILE, network_logits
from textclf.training.step import Stepper
from textclf.training.token_store import TokenStore

LEAST_FROZEN_COVERAGE = 0.05
TINY_BODY_WEIGHTS = 25_000  # Casting to bfloat16 costs a smaller body more than it saves.


class NetworkLearner:
    def __init__(self, job: Job) -> None:
        self._job = job

    def fit(self) -> Generator[LearnerEvent, None, None]:
        job, settings = self._job, self._job.settings
        device = choose_device(settings.device)
        bfloat16 = uses_bfloat16(device, settings.precision)
        vectors = None
        if settings.vectors:
            yield Phase(name="Reading word vectors")
            vectors = read_vectors(settings.vectors, Tokenizer.from_settings(settings).normalise)
            settings = settings.model_copy(update={"embedding_size": vectors.table.shape[1]})
        yield Phase(name="Tokenising")
        text = fit_text(job.train_texts, settings, len(job.problem.labels), vectors.words if vectors else ())
        settings, pipeline = text.settings, text.pipeline
        self._assets = {PIPELINE_FILE: pipeline.model_dump_json().encode()}
        keep_freed_memory()
        with crew_for(device, settings.threads) as self._crew, arithmetic_on(device, tf32=True):
            self._network = new_network(settings, len(pipeline.words), job.problem.outputs)
            self._trained_words = 0 if settings.freeze_vectors else pipeline.training_words
            coverage = self._adopt(vectors, text) if vectors else None
            if coverage is not None:
                yield Notice(text=f"The word vectors cover {coverage:.1%} of the training tokens.")
            self._network.to(device)
            if device.type != "cpu":
                torch.manual_seed(settings.seed)
            body_weights = sum(weight.numel() for weight in self._network.body.parameters())
            bfloat16 &= settings.precision == "bfloat16" or body_weights > TINY_BODY_WEIGHTS
            self._validation = TokenStore(pipeline.encode(job.validation_texts).ids, device)
            criterion = Criterion(job.problem, job.train_targets, settings.class_weights, device)
            store = TokenStore(text.encoded.ids, device)
            stepper = Stepper(self._network, store, criterion, self._crew, bfloat16, self._trained_words)
            yield Started(
                settings=settings.model_dump(mode="json"),
                device=describe_device(device, self._crew.size, bfloat16),
                epochs=settings.epochs,
                steps_per_epoch=ceil(len(store.lengths) / settings.batch_size),
                parameters=sum(weight.numel() for weight in self._network.parameters())
                + self._trained_words * settings.embedding_size,
                vocabulary=len(pipeline.words),
                vector_coverage=coverage,
            )
            yield from Loop(stepper, job.problem, job.train_targets).run()

    def validation_logits(self) -> Floats:
        self._network.eval()
        logits = network_logits(self._network, self._validation, self._crew)
        self._network.train()
        return logits

    def assets(self) -> Assets:
        return self._assets

    def weights(self) -> Weights:
        state = self._network.state_dict() | {"embedding": self._network.embedding[: self._trained_words]}
        return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in state.items()}

    def _adopt(self, vectors: Vectors, text: FittedText) -> float:
        """Put the vectors in the embedding, set aside those that will not change, and give the coverage."""
        rows = np.fromiter(map(text.pipeline.ids.__getitem__, vectors.words), np.int64, len(vectors.words))
        has_vector = np.zeros(len(text.pipeline.words), bool)
        has_vector[rows] = True
        tokens = len(text.encoded.ids.values) - text.settings.end_token * len(text.encoded.ids)
        coverage = float(has_vector[text.encoded.ids.values].sum() / tokens)
        if text.settings.freeze_vectors and coverage < LEAST_FROZEN_COVERAGE:
            cause = f"they cover {coverage:.1%} of the training tokens"
            raise DataError(
                "The vectors do not fit this data", cause, "Give others, or freeze_vectors=false."
            )
        table = self._network.embedding.numpy()
        table[rows] = vectors.table
        fixed = table[self._trained_words :].astype(np.float16)
        table[self._trained_words :] = fixed
        self._assets[VECTORS_FILE] = save({"vectors": fixed})
        return coverage
