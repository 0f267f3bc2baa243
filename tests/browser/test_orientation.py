"""The judge must see an image the way up that the browser shows it."""

from PIL import Image

from memeveil.judge.decode import decode
from tests.support.memes import draw_picture, encoded

XMP = b'<rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/>'


def with_exif_last(png):
    start = png.index(b"eXIf") - 4
    end = start + 12 + int.from_bytes(png[start : start + 4])
    return png[:start] + png[end:-12] + png[start:end] + png[-12:]


def test_the_browsers_view_comes_first_and_a_viewers_is_judged_too(browser, web):
    picture, exif = draw_picture(size=(200, 100)), Image.Exif()
    exif[Image.ExifTags.Base.Orientation] = 6
    files = [encoded(picture, format, exif=exif) for format in ("PNG", "JPEG", "WEBP", "AVIF")]
    for data in [*files, with_exif_last(files[0]), encoded(picture, "JPEG", xmp=XMP)]:
        script = "const i = new Image(); i.src = args[0]; await i.decode(); return i.naturalWidth"
        widths = [frame.width for frame in decode(data)]
        assert (widths[0], widths[-1]) == (browser.run(script, web.serve(data)), 100)
