"""Brings the manifest of an older format up to date, in memory. The pack's folder is left as it is."""

from msgspec.structs import replace

from memeveil.models.manifest import FORMAT, Manifest, Role


def from_format_1(old: Manifest) -> Manifest:
    """Spells out the roles, which format 1 implied by a stage's place and name."""
    roles: dict[str, Role] = {}
    if old.topics:
        roles |= {"picture": "picture_embedding", "caption": "caption_embedding"}
    if old.gate:
        roles[old.gate.stages[-1].name] = "estimate"
    roles[old.stages[-1].name] = "scores"
    stages = [replace(stage, role=roles.get(stage.name)) for stage in old.every_stage]
    gate = old.gate and replace(old.gate, stages=stages[len(old.stages) :])
    return replace(old, format=FORMAT, stages=stages[: len(old.stages)], gate=gate)
