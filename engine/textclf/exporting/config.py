"""A run's settings, as the file that repeats it."""

from textclf.exporting.job import Job
from textclf.repeating import Config


def write_config(job: Job) -> None:
    config = Config.of(job.session, decided=True)
    if not config.parts:
        job.notices.append("The run's texts were given in memory, so `train --config` needs DATA beside it.")
    job.path.write_text(config.toml(), "utf-8")
