"""The one training loop. A run that is killed goes on from its checkpoint, to the same result."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
import torch
from msgspec import Meta, Struct
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from memeveil_training.errors import TrainingError

CHECKPOINT_SECONDS = 120.0

Count = Annotated[int, Meta(ge=1)]
Size = Annotated[float, Meta(ge=0, le=1e6)]
Chance = Annotated[float, Meta(ge=0, lt=1)]
Batch = TypeVar("Batch")
# An epoch's training loss, validation loss and validation score.
EpochFigures = tuple[float, float, float]


class Optimization(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a model is optimized: the core of a recipe's `[training]`. docs/systems.md describes it."""

    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    optimizer: Literal["adamw", "adam"] = "adamw"
    rate: Annotated[float, Meta(gt=0, le=1)]
    weight_decay: Size
    schedule: Literal["constant", "linear", "ramp", "cosine-restarts"] = "constant"
    warm_up: Chance = 0.0
    # Where a ramp ends, as a share of `rate`.
    final_rate: Size = 0.0
    restart_epochs: Count = 50
    # The largest norm of a gradient. 0 leaves gradients as they are.
    clip: Size = 0.0
    batch: Count
    epochs: Count
    patience: Count = 1000
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "mixed", "full"] = "auto"


@dataclass
class _Position:
    step: int = 0
    losses: list[float] = field(default_factory=list)
    curves: list[EpochFigures] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def epochs_since_best(self) -> int:
        scores = [score for *_, score in self.curves]
        return int(len(scores) - 1 - np.argmax(scores)) if scores else 0


def optimize(
    model: nn.Module,
    settings: Optimization,
    batches_of: Callable[[int], Sequence[Batch]],
    loss_of: Callable[[Batch, int], Tensor],
    *,
    groups: Sequence[tuple[Iterable[nn.Parameter], float]] | None = None,
    validate: Callable[[], tuple[float, float]] | None = None,
    checkpoint: Path | None = None,
) -> list[EpochFigures]:
    """Trains the model, and returns the figures of each validated epoch.

    `batches_of` and `loss_of` are given the epoch, and every epoch has as many batches. `groups` pairs
    parameters with their share of the rate. `validate` returns a loss and a score, and with it the model is
    left at its best epoch. A finished run's checkpoint is its result.
    """
    kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    trained = [
        {"params": [each for each in parameters if each.requires_grad], "share": share}
        for parameters, share in groups or [(model.parameters(), 1.0)]
    ]
    optimizer = kind(trained, settings.rate, weight_decay=settings.weight_decay, fused=True)
    device = next(model.parameters()).device
    scaler = torch.GradScaler(device.type, enabled=half_precision(settings, device) == torch.float16)
    position, saved_at = _Position(), time.monotonic()
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(saved["network"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        scaler.load_state_dict(saved["scaler"])
        position = _Position(**saved["place"])
    steps = len(batches_of(0))
    last = settings.epochs * steps
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("training", total=last, completed=position.step)
        while position.step < last and position.epochs_since_best < settings.patience:
            epoch, done = divmod(position.step, steps)
            for batch in batches_of(epoch)[done:]:
                torch.manual_seed(seed_of(settings, position.step))  # So no generator's state is saved.
                for group in optimizer.param_groups:
                    group["lr"] = settings.rate * group["share"] * rate_share(settings, position.step, steps)
                model.train()
                loss = loss_of(batch, epoch)
                if not loss.isfinite():
                    raise TrainingError(
                        f"The loss is not a number at step {position.step}. Lower training.rate."
                    )
                _descend(model, loss, optimizer, scaler, settings.clip)
                position.losses.append(loss.item())
                position.step += 1
                progress.update(
                    bar, advance=1, description=f"epoch {epoch + 1}, loss {mean(position.losses):.3f}"
                )
                if position.step % steps == 0:
                    _end_epoch(model, position, validate)
                if checkpoint and (
                    position.step == last or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
                ):
                    state = {"optimizer": optimizer.state_dict(), "scaler": scaler.state_dict()}
                    save_atomically(
                        state | {"network": _trained_state(model), "place": vars(position)}, checkpoint
                    )
                    saved_at = time.monotonic()
    model.load_state_dict(position.best, strict=False)
    model.eval()
    return position.curves


def _descend(
    model: nn.Module, loss: Tensor, optimizer: torch.optim.Optimizer, scaler: torch.GradScaler, clip: float
) -> None:
    scaler.scale(loss).backward()
    if clip:
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), clip)
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()


def _end_epoch(
    model: nn.Module, position: _Position, validate: Callable[[], tuple[float, float]] | None
) -> None:
    if validate:
        position.curves.append((mean(position.losses), *validate()))
        if position.epochs_since_best == 0:
            position.best = {name: each.to("cpu", copy=True) for name, each in _trained_state(model).items()}
    position.losses = []


def _trained_state(model: nn.Module) -> dict[str, Tensor]:
    frozen = {name for name, each in model.named_parameters() if not each.requires_grad}
    return {name: each for name, each in model.state_dict().items() if name not in frozen}


def save_atomically(state: dict[str, Any] | Tensor, path: Path) -> None:
    torch.save(state, draft := path.with_suffix(".part"))
    draft.replace(path)


def seed_of(settings: Optimization, number: int) -> int:
    # A generator keeps only 32 bits of its seed.
    return int(np.random.SeedSequence([settings.seed, number % 2**32]).generate_state(1)[0])


def device_for(settings: Optimization) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise TrainingError(
            'The recipe asks for CUDA, and torch finds no such device. Set training.device = "cpu".'
        )
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


def half_precision(settings: Optimization, device: torch.device) -> torch.dtype | None:
    """Returns the 16-bit type to compute in, if any. Most processors are slow at it, so it is opt-in."""
    if settings.precision == "full" or (settings.precision == "auto" and device.type == "cpu"):
        return None
    return fastest_half(device) or torch.bfloat16


def fastest_half(device: torch.device) -> torch.dtype | None:
    """Returns the 16-bit type that the device has instructions for, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def rate_share(settings: Optimization, step: int, steps_an_epoch: int) -> float:
    """Returns the share of the learning rate that the schedule gives a step, counted from 0."""
    last = settings.epochs * steps_an_epoch
    warm_up = int(settings.warm_up * last + 1e-9)
    warmth = min(1, (step + 1) / max(1, warm_up))
    if settings.schedule == "ramp":
        return warmth * (1 + (settings.final_rate - 1) * (step + 1) / last)
    if step < warm_up:
        return warmth
    if settings.schedule == "linear":
        return (last - step) / (last - warm_up)
    if settings.schedule == "cosine-restarts":
        return (1 + math.cos(math.pi * (step / steps_an_epoch / settings.restart_epochs % 1))) / 2
    return 1.0
