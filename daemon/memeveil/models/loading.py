"""Opens the sessions of a pack's stages, and an executor on them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from memeveil.models.executor import Executor
from memeveil.models.manifest import Output, Stage
from memeveil.models.model_cache import ModelCache
from memeveil.models.session import OnnxSession


def open_stage(stage: Stage, pack_folder: Path, model_cache: ModelCache, threads: int) -> OnnxSession:
    is_heavy = not stage.reads_only(Output)
    return OnnxSession(
        model_cache.model_for(stage, pack_folder), threads if is_heavy else 1, is_heavy=is_heavy
    )


def load_executor(
    stages: Sequence[Stage], pack_folder: Path, model_cache: ModelCache, threads: int
) -> Executor:
    """Gives each encoder `threads` threads."""
    with ThreadPoolExecutor(2) as pool:
        sessions = pool.map(lambda stage: open_stage(stage, pack_folder, model_cache, threads), stages)
    named = {stage.name: session for stage, session in zip(stages, sessions, strict=True)}
    return Executor(stages, named, pack_folder, model_cache.file_for)
