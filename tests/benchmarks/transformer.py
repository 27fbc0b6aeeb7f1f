"""Fine-tuning beside transformers' Trainer on the same encoder and batch size, and the time a prompt takes."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import ENCODER, PROGRAM, run_json

import textclf
from textclf.data import Source, load

BATCH_SIZE = 32
WARM_UP_STEPS = 3


def time_trainer(data, tuned, steps, device):
    """Rows a second with dynamic padding; `tuned` adds bfloat16 and batches of like length."""
    import transformers

    dataset = load(Source(data=(str(data),)))
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    ids = tokenizer(dataset.texts.to_pylist(), truncation=True, max_length=256)["input_ids"]
    rows = [
        {"input_ids": row, "label": label} for row, label in zip(ids, dataset.targets.tolist(), strict=True)
    ]
    times = []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            times.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=BATCH_SIZE,
            max_steps=steps + WARM_UP_STEPS,
            use_cpu=device == "cpu",
            bf16=tuned,
            train_sampling_strategy="group_by_length" if tuned else "random",
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            ENCODER, num_labels=len(dataset.labels)
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=rows, processing_class=tokenizer, callbacks=[Clock()]
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return steps * BATCH_SIZE / (times[-1] - times[WARM_UP_STEPS - 1])


def prompt_milliseconds(session, texts):
    predictor, times = textclf.load(session), []
    for text in texts:
        began = time.perf_counter()
        predictor.predict([text])
        times.append(1000 * (time.perf_counter() - began))
    return f"median {median(times):.1f} ms, 95th percentile {sorted(times)[len(times) * 95 // 100]:.1f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds movie_reviews")
    parser.add_argument("--device", default="cpu")
    # Trainer sorts by length within runs of 50 batches, so a multiple of that is a fair sample.
    parser.add_argument("--steps", type=int, default=50, help="how many of Trainer's steps are timed")
    parser.add_argument("--trainer", choices=["plain", "tuned"], help=argparse.SUPPRESS)
    given = parser.parse_args()
    reviews = given.data / "movie_reviews"
    if given.trainer:
        print(f'{{"rate": {time_trainer(reviews, given.trainer == "tuned", given.steps, given.device)}}}')
        sys.exit()
    with tempfile.TemporaryDirectory() as os.environ["TEXTCLF_SESSIONS"]:
        train = [PROGRAM, "train", reviews, "--device", given.device, "--json", "--model"]
        ours, usage = run_json(
            [*train, "transformer", f"--set=encoder={ENCODER}", f"--set=batch_size={BATCH_SIZE}"]
        )
        print(f"transformer ({ours['device']}): test accuracy {ours['test']['accuracy']:.4f}")
        print(
            f"  {ours['rows_per_second']:.0f} rows/s; whole command {usage.seconds:.0f} s; {usage.peak / 1e9:.2f} GB"
        )
        for kind, name in (("plain", "dynamic padding"), ("tuned", "bfloat16 and length grouping too")):
            rate = run_json([sys.executable, *sys.argv, "--trainer", kind])[0]["rate"]
            print(
                f"Trainer, {name}: {rate:.0f} rows/s; ours is {ours['rows_per_second'] / rate:.2f} times that"
            )
        prompts = load(Source(data=(str(reviews),))).texts.slice(0, 200).to_pylist()
        print(f"prompt, transformer: {prompt_milliseconds(ours['session'], prompts)}")
        for model in ("bilstm", "lstm", "cnn"):
            session = run_json([*train, model, "--epochs", 1])[0]["session"]
            print(f"prompt, {model}: {prompt_milliseconds(session, prompts)}")
