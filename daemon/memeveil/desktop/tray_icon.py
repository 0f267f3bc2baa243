"""The tray's icon. Each state has a shape of its own, so that none is told by colour alone."""

from PIL import Image, ImageDraw

COLOURS = {"running": "#5b55e0", "preparing": "#6f7582", "paused": "#a86d00", "broken": "#c62f26"}
SIDE = 256


def draw_icon(state: str) -> Image.Image:
    image = Image.new("RGBA", (SIDE, SIDE))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((4, 4, 252, 252), 56, COLOURS[state])
    if state == "running":
        draw.pieslice((48, 48, 208, 208), 90, 270, "white")
        draw.ellipse((48, 48, 208, 208), outline="white", width=20)
    elif state == "preparing":
        for x in (62, 128, 194):
            draw.circle((x, 128), 22, "white")
    elif state == "paused":
        for x in (72, 144):
            draw.rectangle((x, 60, x + 40, 196), "white")
    else:
        draw.rectangle((108, 44, 148, 152), "white")
        draw.circle((128, 194), 24, "white")
    return image.reduce(4)
