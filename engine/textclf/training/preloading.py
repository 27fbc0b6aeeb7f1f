"""Getting the slow imports done while the user is still reading."""

from pkgutil import resolve_name

from textclf.settings import MODELS, Settings


def warm_up(settings: Settings) -> str:
    """Import what these settings will train with, and name the device that they would get."""
    resolve_name(MODELS[settings.model].learner)
    if not {"torch", "encoder"} & set(MODELS[settings.model].traits):
        return "CPU"
    from textclf.training.devices import choose_device

    device = choose_device(settings.device)
    return str(device) if device.type == "cuda" else device.type.upper()
