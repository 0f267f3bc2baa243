// Tells a still from an animation by the file's structure. Chromium's worker has no ImageDecoder to ask.

/**
 * False for any file that may move, which includes a format that is not known here.
 * @param {Blob} file
 */
export async function isStill(file) {
  const bytes = new DataView(await file.arrayBuffer());
  try {
    const magic = textAt(bytes, 0, 12);
    if (/^....ftyp/s.test(magic)) return !findBox(bytes, ["moov"]);
    if (/^....JXL /s.test(magic)) return isStillBoxedJxl(bytes);
    if (magic.startsWith("\xff\x0a")) return isStillJxl(bytes, 0, bytes.byteLength);
    if (magic.startsWith("\x89PNG")) return isStillPng(bytes);
    // Only the extended header has flags, and animation is one.
    if (/^RIFF....WEBP/s.test(magic)) return textAt(bytes, 12) !== "VP8X" || !(bytes.getUint8(20) & 2);
    // JPEG, BMP, icons and cursors.
    return ["\xff\xd8\xff", "BM", "\0\0\x01\0", "\0\0\x02\0"].some((start) => magic.startsWith(start));
  } catch {
    return false; // It ends before it says.
  }
}

/**
 * @param {DataView} bytes
 * @param {number} at
 */
const textAt = (bytes, at, length = 4) => String.fromCharCode(...new Uint8Array(bytes.buffer, at, length));

/** @param {DataView} bytes An animation is announced anywhere before the first pixels. */
function isStillPng(bytes) {
  for (let at = 8; ; at += 12 + bytes.getUint32(at)) {
    const type = textAt(bytes, at + 4);
    if (type === "acTL" || type === "IDAT") return type === "IDAT";
  }
}

/**
 * The first top-level box of one of these types, in an AVIF or a JPEG XL container.
 * @param {DataView} bytes
 * @param {string[]} types
 */
function findBox(bytes, types) {
  for (let at = 0; at + 8 <= bytes.byteLength;) {
    const stated = bytes.getUint32(at);
    const type = textAt(bytes, at + 4);
    // A size of 1 means that a longer number follows, and 0 that the box takes the rest.
    const start = at + (stated === 1 ? 16 : 8);
    const size = stated === 1 ? Number(bytes.getBigUint64(at + 8)) : stated || bytes.byteLength - at;
    at = Math.max(start, at + size);
    if (types.includes(type)) return { type, start, end: at };
  }
  return undefined;
}

/** @param {DataView} bytes */
function isStillBoxedJxl(bytes) {
  const box = findBox(bytes, ["jxlc", "jxlp"]);
  // A part of the stream begins with its number.
  return box !== undefined && isStillJxl(bytes, box.start + (box.type === "jxlp" ? 4 : 0), box.end);
}

/**
 * @param {DataView} bytes
 * @param {number} start
 * @param {number} end
 */
function isStillJxl(bytes, start, end) {
  let bit = start * 8;
  /** @param {number} count Bits come lowest first. */
  function take(count) {
    if (bit + count > end * 8) throw new RangeError("cut short");
    let value = 0;
    for (let n = 0; n < count; n++, bit++) value |= ((bytes.getUint8(bit >> 3) >> (bit & 7)) & 1) << n;
    return value;
  }
  if (take(16) !== 0x0aff) return false;
  const isSmall = take(1);
  const skipSide = () => take(isSmall ? 5 : [9, 13, 18, 30][take(2)]);
  skipSide();
  const hasCommonRatio = take(3);
  if (!hasCommonRatio) skipSide();
  const hasExtras = !take(1) && take(1);
  // After the orientation come three flags, of which animation is the last. The other two are rare.
  return !hasExtras || take(6) >> 3 === 0;
}
