// Raw RGB onto a canvas. No image decoder, scaler or colour profile comes between.

/** Copies a picture of `image`'s size from `bytes`, starting at `offset`. */
export function unpack(bytes, offset, image) {
  const rgba = image.data;
  for (let to = 0, from = offset; to < rgba.length; to += 4, from += 3) {
    rgba[to] = bytes[from];
    rgba[to + 1] = bytes[from + 1];
    rgba[to + 2] = bytes[from + 2];
    rgba[to + 3] = 255;
  }
  return image;
}

/** The fewest CSS pixels that are a whole number of device pixels: 4 at a ratio of 1.25. Layout rounds no multiple. */
export function layoutUnit() {
  for (let unit = 1; unit <= 100; unit++) {
    if (Math.abs(unit * devicePixelRatio - Math.round(unit * devicePixelRatio)) < 1e-4) return unit;
  }
  return 1;
}

/** Gives `canvas` at least that many pixels, each of which covers `zoom` by `zoom` device pixels. */
export function sizeExactly(canvas, width, height, zoom = 1) {
  const step = Math.round(layoutUnit() * devicePixelRatio);
  for (const [side, pixels] of Object.entries({ width, height })) {
    canvas[side] = Math.ceil(pixels / step) * step;
    canvas.style[side] = `${(canvas[side] * zoom) / devicePixelRatio}px`;
  }
}
