"""The program that runs an exported script, with torch and our own code out of its reach.

Arguments: the script, a JSON file of texts, and the file for its answers.
"""

import json
import runpy
import sys
from pathlib import Path

_FORBIDDEN = ("torch", "transformers", "textclf", "textclf_tui", "sklearn", "numba")


def _run(script: str, texts: str, answers: str) -> None:
    for name in [*_FORBIDDEN, *sys.modules]:
        if name.partition(".")[0] in _FORBIDDEN:
            sys.modules[name] = None  # type: ignore[assignment]
    classifier = runpy.run_path(script)["Classifier"](threads=1)
    Path(answers).write_text(json.dumps(classifier.predict(json.loads(Path(texts).read_bytes()))))


if __name__ == "__main__":
    _run(*sys.argv[1:])
