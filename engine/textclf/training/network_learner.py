"""Getting a network over words ready to train: its vocabulary and its pretrained vectors."""

from collections.abc import Generator

import numpy as np
import torch
from safetensors.numpy import save

from textclf.errors import DataError
from textclf.models.network import Network, new_network
from textclf.sessions.events import Notice, Phase
from textclf.text.pipeline import FittedText, fit_text
from textclf.text.tokenizer import Tokenizer
from textclf.text.vectors import Vectors, fetch_vectors, read_vectors
from textclf.training.learner import Job
from textclf.training.network_scorer import PIPELINE_FILE, VECTORS_FILE
from textclf.training.torch_learner import Prepared, TorchLearner

LEAST_FROZEN_COVERAGE = 0.05


class NetworkLearner(TorchLearner):
    def prepare(self) -> Generator[Phase | Notice, None, Prepared]:
        job, settings, vectors, coverage = self.job, self.job.settings, None, None
        if settings.vectors:
            path, member = yield from fetch_vectors(settings.vectors)
            yield Phase(name="Reading word vectors")
            vectors = read_vectors(path, member, Tokenizer.from_settings(settings).normalise)
            settings = settings.model_copy(update={"embedding_size": vectors.table.shape[1]})
        yield Phase(name="Tokenising")
        text = fit_text(job.train_texts, settings, len(job.problem.labels), vectors.words if vectors else ())
        pipeline = text.pipeline
        trained_words = 0 if settings.freeze_vectors else pipeline.training_words
        network = new_network(text.settings, len(pipeline.words), trained_words, job.problem.outputs)
        if text.settings.init == "small":
            network.output.bias.data.copy_(_prior_logits(job))
        assets = {PIPELINE_FILE: pipeline.model_dump_json().encode()}
        if vectors:
            coverage, assets[VECTORS_FILE] = _adopt(vectors, text, network)
            yield Notice(text=f"The word vectors cover {coverage:.1%} of the training tokens.")
        validation_ids = pipeline.encode(job.validation_texts).ids
        return Prepared(network, assets, text.encoded.ids, validation_ids, len(pipeline.words), coverage)


def _adopt(vectors: Vectors, text: FittedText, network: Network) -> tuple[float, bytes]:
    """Put the vectors in the embedding. Returns their coverage, and the rows that training leaves alone."""
    rows = np.fromiter(map(text.pipeline.ids.__getitem__, vectors.words), np.int64, len(vectors.words))
    has_vector = np.zeros(len(text.pipeline.words), bool)
    has_vector[rows] = True
    coverage = float(has_vector[text.encoded.ids.values].sum() / _kept_tokens(text))
    if text.settings.freeze_vectors and coverage < LEAST_FROZEN_COVERAGE:
        cause = f"they cover {coverage:.1%} of the training tokens"
        raise DataError("The vectors do not fit this data", cause, "Give others, or freeze_vectors=false.")
    table = network.embedding.numpy()
    table[rows] = vectors.table
    fixed = table[network.trained_words :].astype(np.float16)
    table[network.trained_words :] = fixed
    return coverage, save({"vectors": fixed})


def _prior_logits(job: Job) -> torch.Tensor:
    """Starting from each label's share spares a rare label the first epoch that learning it would take."""
    targets, problem = job.train_targets, job.problem
    counts = targets.sum(axis=0) if targets.ndim == 2 else np.bincount(targets)
    shares = np.full(len(counts), 0.5) if job.settings.class_weights else (counts + 1) / (len(targets) + 2)
    if problem.task == "multiclass":
        return torch.from_numpy(np.log(shares / shares.mean()))
    if problem.positive is not None:
        shares = shares[[problem.labels.index(problem.positive)]]
    return torch.from_numpy(shares).logit()


def _kept_tokens(text: FittedText) -> int:
    return int(text.lengths.clip(max=text.settings.max_tokens or np.inf).sum())
