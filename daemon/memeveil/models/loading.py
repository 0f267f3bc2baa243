"""Opens the sessions of a pack's stages, and an executor on them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from memeveil.models.executor import Executor
from memeveil.models.manifest import Output, Stage, only_for_topics
from memeveil.models.model_cache import ModelCache
from memeveil.models.session import LazySession, OnnxSession, Session


def open_stage(stage: Stage, pack_folder: Path, model_cache: ModelCache, threads: int) -> OnnxSession:
    is_heavy = not stage.reads_only(Output)
    return OnnxSession(
        model_cache.model_for(stage, pack_folder), threads if is_heavy else 1, is_heavy=is_heavy
    )


def load_executor(
    stages: Sequence[Stage], pack_folder: Path, model_cache: ModelCache, threads: int
) -> Executor:
    """Gives each encoder `threads` threads. One that only topics need is opened when it is first run."""

    def session_of(stage: Stage) -> Session:
        open_it = partial(open_stage, stage, pack_folder, model_cache, threads)
        return LazySession(open_it) if stage in only_for_topics(stages) else open_it()

    with ThreadPoolExecutor(2) as pool:
        sessions = {
            stage.name: each for stage, each in zip(stages, pool.map(session_of, stages), strict=True)
        }
    return Executor(stages, sessions, pack_folder, model_cache.file_for)
