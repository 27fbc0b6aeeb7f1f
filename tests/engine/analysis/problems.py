"""Random problems whose probabilities are the true ones."""

import numpy as np

from textclf.analysis.decision import Decision
from textclf.analysis.problem import Problem, Truth

CLASSES = {"binary": 2, "multiclass": 5, "multilabel": 4}


def problem_of(task, classes):
    labels = [f"c{index}" for index in range(classes)]
    majority = [] if task == "multilabel" else ["c0"]
    return Problem(task=task, labels=labels, positive="c0" if task == "binary" else None, majority=majority)


def drawn(task, rows, rng, digits=6):
    """A decision, probabilities and truth. Few `digits` make ties."""
    problem = problem_of(task, CLASSES[task])
    logits = rng.normal(size=(rows, problem.outputs)) * 2.5 - np.linspace(0.5, 2, problem.outputs)
    thresholds = [0.4] * problem.outputs if task == "multilabel" else None
    decision = Decision(problem=problem, scale=[1], bias=[0], thresholds=thresholds)
    probabilities = decision.probabilities(logits.round(digits))
    if task == "multilabel":
        targets = rng.random(probabilities.shape) < probabilities
    else:
        targets = (np.log(probabilities) + rng.gumbel(size=probabilities.shape)).argmax(axis=1)
    return decision, probabilities, Truth(problem.labels, targets)


def one_hot(targets, classes):
    return targets if targets.ndim == 2 else targets[:, None] == np.arange(classes)
