"""Every way in which a page shows an image. Each is a function from the web server and a meme to HTML."""

import html

from tests.browser.rig.screen import Box
from tests.browser.rig.web import Reply
from tests.support.memes import draw_picture, encoded

SIDE, GAP, COLUMNS = 128, 8, 11
PLAIN = draw_picture(0, (256, 256))
STYLE = f"""
.cell {{ position: absolute; width: {SIDE}px; height: {SIDE}px }}
.cell :is(img, canvas, video, iframe, object, embed, input, svg, div):not([style*=width]) {{
  display: block; width: {SIDE}px; height: {SIDE}px; padding: 0; border: 0 }}"""


def cell_box(index):
    row, column = divmod(index, COLUMNS)
    return Box(GAP + column * (SIDE + GAP), GAP + row * (SIDE + GAP), SIDE, SIDE)


def cell(index, content):
    """`content` is HTML, or the data attributes of a scripted way."""
    box = cell_box(index)
    data = "" if isinstance(content, str) else "".join(f' data-{k}="{v}"' for k, v in content.items())
    place = f'id="cell{index}" class="cell" style="left:{box.left}px;top:{box.top}px"'
    return f"<div {place}{data}>{'' if data else content.replace('#cell', f'#cell{index}')}</div>"


def markup(template, host="page.test", headers=None):
    return lambda web, meme: template.replace("URL", web.serve(meme.file(), "png", host, headers))


def in_format(format):
    return lambda web, meme: f'<img src="{web.serve(meme.file(format), format.lower())}">'


def animated(format, host="page.test"):
    return lambda web, meme: f'<img src="{web.serve(meme.animation(format), format.lower(), host)}">'


def looping_video(host):
    return lambda web, meme: (
        f'<video autoplay loop muted src="{web.serve(meme.video(), "webm", host)}"></video>'
    )


def guarded(host, is_allowed, refusal):
    def way(web, meme):
        url = web.serve(lambda headers: Reply(meme.file()) if is_allowed(headers) else refusal, host=host)
        return f'<img src="{url}">'

    return way


def framed(host, attributes=""):
    def way(web, meme):
        page = web.page(f'<img src="{web.serve(meme.file(), host=host)}" width="{SIDE}">', host)
        return f'<iframe {attributes} src="{page}"></iframe>'

    return way


def srcdoc(web, meme):
    page = f'<body style="margin:0"><img src="{web.serve(meme.file())}" width="{SIDE}" style="display:block">'
    return f'<iframe srcdoc="{html.escape(page)}"></iframe>'


def foreign_sheet(web, meme):
    rule = f".meme{meme.seed} {{ background: url({web.serve(meme.file(), host='cdn.test')}) 0 0 / cover }}"
    sheet = web.serve(rule.encode(), "css", "cdn.test")
    return f'<link rel="stylesheet" href="{sheet}"><div class="meme{meme.seed}"></div>'


def svg_file(web, meme):
    image = f'<image href="{meme.data_url()}" width="256" height="256"/>'
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 256 256">{image}</svg>'
    return f'<img src="{web.serve(drawing.encode(), "svg", "cdn.test")}">'


def scripted(name):
    return lambda web, meme: {"way": name, "src": web.serve(meme.file())}


def changing(name):
    def way(web, meme):
        data = scripted(name)(web, meme) | {"plain": web.serve(encoded(PLAIN))}
        rule = f'[data-src="{data["src"]}"]:has(b.on) > div {{ background: url({data["src"]}) 0 0 / cover }}'
        return data | {"sheet": web.serve(rule.encode(), "css", "cdn.test")}

    return way


def _has_cookie(headers):
    return "member=yes" in headers.get("Cookie", "")


def _has_referer(headers):
    return "page.test" in headers.get("Referer", "")


_FORBIDDEN = Reply(status=403)
_STAND_IN = Reply(encoded(draw_picture(0, (300, 100))))
_PSEUDO = "content: ''; position: absolute; inset: 0; background: url(URL) 0 0 / cover"

AT_ONCE = {
    "img": markup('<img src="URL">'),
    "srcset": markup('<img srcset="URL 256w" sizes="128px">'),
    "picture": markup('<picture><source srcset="URL"><img></picture>'),
    "lazy": markup('<img loading="lazy" src="URL">'),
    "own-important-filter": markup('<img src="URL" style="filter: hue-rotate(1deg) !important">'),
    "own-important-position": markup('<img src="URL" style="object-position: 0 0 !important">'),
    "important-background": markup('<div style="background: url(URL) 0 0 / cover !important"></div>'),
    "reset-styles": markup('<img src="URL" style="all: unset; display: block; width: 128px">'),
    "data": lambda web, meme: f'<img src="{meme.data_url()}">',
    "blob": scripted("blob"),
    "revoked-blob": scripted("revokedBlob"),
    "cors": markup('<img src="URL">', "open.test", {"Access-Control-Allow-Origin": "*"}),
    "no-cors": markup('<img src="URL">', "cdn.test"),
    "cookie": guarded("page.test", _has_cookie, _FORBIDDEN),
    "referer": guarded("cdn.test", _has_referer, _FORBIDDEN),
    "referer-stand-in": guarded("cdn.test", _has_referer, _STAND_IN),
    "inline-background": markup('<div style="background: url(URL) 0 0 / cover"></div>'),
    "sheet-background": foreign_sheet,
    "before": markup(f"<style>#cell::before {{ {_PSEUDO} }}</style>"),
    "after": markup(f"<style>#cell::after {{ {_PSEUDO} }}</style>"),
    "invisible-img": markup(
        '<div style="background: url(URL) 0 0 / cover"><img src="URL" style="opacity: 0"></div>'
    ),
    "open-shadow": scripted("openShadow"),
    "closed-shadow": scripted("closedShadow"),
    "shadow-background": scripted("shadowBackground"),
    "declarative-shadow": markup(
        '<div><template shadowrootmode="closed"><img src="URL" width="128"></template></div>'
    ),
    "svg-image": markup('<svg viewBox="0 0 256 256"><image href="URL" width="256" height="256"/></svg>'),
    "svg-use": lambda web, meme: (
        f'<svg viewBox="0 0 256 256"><defs><image id="used{meme.seed}" href="{web.serve(meme.file())}"'
        f' width="256" height="256"/></defs><use href="#used{meme.seed}"/></svg>'
    ),
    "svg-file": svg_file,
    "input": markup('<input type="image" src="URL">'),
    "object": markup('<object data="URL"></object>'),
    "embed": markup('<embed src="URL">'),
    "canvas": scripted("canvas"),
    "poster": markup('<video poster="URL"></video>'),
    "jpeg": in_format("JPEG"),
    "webp": in_format("WEBP"),
    "avif": in_format("AVIF"),
}

FRAMED_OR_MOVING = {
    "same-origin-frame": framed("page.test"),
    "cross-origin-frame": framed("embed.test"),
    "sandboxed-frame": framed("embed.test", 'sandbox="allow-scripts"'),
    "scriptless-frame": framed("embed.test", "sandbox"),
    "srcdoc-frame": srcdoc,
    "blank-frame": scripted("blankFrame"),
    "javascript-frame": scripted("javascriptFrame"),
    "written-frame": scripted("writtenFrame"),
    "animated-gif": animated("GIF"),
    "animated-gif-no-cors": animated("GIF", "cdn.test"),
    "animated-webp": animated("WEBP"),
    "animated-png": animated("PNG"),
    "looping-video": looping_video("page.test"),
    "looping-video-no-cors": looping_video("cdn.test"),
}

LATER = {
    name: changing(name)
    for name in [
        "added",
        "addedInAnimationFrame",
        "recycled",
        "recycledWithTransition",
        "recycledSrcset",
        "recycledPictureSource",
        "cloned",
        "animationsCancelled",
        "filterInTransition",
        "grown",
        "undisplayed",
        "inlineBackground",
        "backgroundInAnimationFrame",
        "backgroundInResizeCallback",
        "backgroundByAncestorClass",
        "backgroundByVariable",
        "backgroundByInsertedRule",
        "backgroundByAdoptedSheet",
        "backgroundByEditedRule",
        "backgroundByLinkedSheet",
        "backgroundByDistantSelector",
        "backgroundByAdoptedSelector",
        "backgroundBySiblingSelector",
        "backgroundByForeignSelector",
        "lateShadow",
        "redrawnCanvas",
    ]
}

PAGES = [AT_ONCE, FRAMED_OR_MOVING, LATER]
