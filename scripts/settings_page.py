"""Writes docs/settings.md from the schema."""

from pathlib import Path

from textclf.settings import MODELS, describe_settings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
INTRODUCTION = """# Settings

Give them as `--set NAME=VALUE`, in the Train form, or as keywords in Python. `auto` is chosen from the data:
see [models](models.md) and [the linear models](linear-models.md).
`scripts/settings_page.py` writes this page.
"""


def page() -> str:
    described = {model: describe_settings(model) for model in MODELS}
    groups: dict[str, dict[str, str]] = {}
    for info in (info for infos in described.values() for info in infos):
        models = [model for model, infos in described.items() if info in infos]
        applies = "all" if len(models) == len(MODELS) else ", ".join(models)
        default = f"`{info.default}`" if info.default else "none"
        groups.setdefault(info.group, {})[info.name] = (
            f"| `{info.name}` | {default} | {applies} | {info.explanation} |"
        )
    header = "| Setting | Default | Models | Meaning |\n|---|---|---|---|"
    return INTRODUCTION + "".join(
        "\n".join(["", f"## {title}", "", header, *rows.values(), ""]) for title, rows in groups.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
