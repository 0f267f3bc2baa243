"""Draws a proposal as SVG: misses against false alarms. The plain install has no plotting library."""

import math
from collections import defaultdict

from memeveil.moderation.tune import Outcome, Proposal

LEFT, TOP, WIDTH, HEIGHT = 64, 24, 500, 300
INK, MUTED, GRID, ACCENT = "#1b1d24", "#555b68", "#e2e4ea", "#4b46c9"


def plot(proposal: Proposal) -> str:
    marked = {**proposal.presets, "now": proposal.now, "proposed": proposal.best}
    most = max(at.false_alarms for at in [*proposal.path, *marked.values()]) / proposal.fine
    span = min(1, math.ceil(max(most, proposal.budget, 0.01) * 1.05 * 10) / 10)

    def place(at: Outcome) -> tuple[float, float]:
        x, y = at.false_alarms / proposal.fine / span, 1 - at.missed / proposal.harmful
        return round(LEFT + WIDTH * x, 1), round(TOP + HEIGHT * y, 1)

    parts = []
    for tick in range(6):
        x, y = LEFT + WIDTH * tick / 5, TOP + HEIGHT * (1 - tick / 5)
        parts += [
            f'<path d="M{LEFT} {y}h{WIDTH}M{x} {TOP}v{HEIGHT}" stroke="{GRID}"/>',
            _text(LEFT - 8, y + 4, f"{tick / 5:.0%}", "end"),
            _text(x, TOP + HEIGHT + 20, f"{span * tick / 5:.0%}"),
        ]
    limit = LEFT + WIDTH * proposal.budget / span
    points = " ".join(f"{x},{y}" for x, y in map(place, proposal.path))
    parts += [
        f'<path d="M{limit} {TOP}v{HEIGHT}" stroke="{MUTED}" stroke-dasharray="4 4"/>',
        _text(limit, TOP - 8, "your limit"),
        f'<polyline points="{points}" fill="none" stroke="{ACCENT}" stroke-width="2"/>',
        _text(LEFT + WIDTH / 2, TOP + HEIGHT + 44, "False alarms: fine images flagged"),
        f'<g transform="rotate(-90)">{_text(-TOP - HEIGHT / 2, 18, "Misses: harmful images shown")}</g>',
    ]
    names = defaultdict(list)
    for name, at in marked.items():
        names[place(at)].append(name)
    for (x, y), here in names.items():
        is_best, on_right = "proposed" in here, x > LEFT + WIDTH * 0.7
        parts += [
            f'<circle cx="{x}" cy="{y}" r="{7 if is_best else 4}" fill="{ACCENT if is_best else INK}"/>',
            _text(x + (-10 if on_right else 10), y - 8, ", ".join(here), "end" if on_right else "start", INK),
        ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 384" font-family="system-ui, sans-serif" '
        'font-size="13" role="img"><title>Misses against false alarms</title>'
        f'<rect width="600" height="384" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = MUTED) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'
