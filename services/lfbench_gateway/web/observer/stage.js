// Where the pictures go: one image pixel on one device pixel, or nowhere.

import { $, element } from "../dom.js";
import { layoutUnit, sizeExactly, unpack } from "../pixels.js";

// In CSS pixels: the labels above the pictures, and the question and choices below.
const ABOVE = 30;
const BELOW = 92;
const BY = "\u00a0×\u00a0";

const roundUp = (value, unit) => Math.ceil(value / unit) * unit;
const inDevicePixels = (length) => Math.round(length * devicePixelRatio);

/** Whether pictures of this size fit. If not, the page says so in place of whatever it showed. */
export function checkFit({ width, height }) {
  const needed = [width, height + inDevicePixels(roundUp(ABOVE, layoutUnit()) + BELOW)];
  const present = [visualViewport.width, visualViewport.height].map(inDevicePixels);
  const pinched = Math.abs(visualViewport.scale - 1) > 0.001;
  const fits = !pinched && needed.every((length, axis) => length <= present[axis]);
  $("#misfit-sizes").textContent = pinched
    ? "The page is magnified. Pinch to bring it back to its normal size."
    : `The test needs ${needed.join(BY)} screen pixels, and this window has ${present.join(BY)}.`;
  $("#misfit").hidden = fits;
  return fits;
}

export function describeDisplay() {
  return {
    screen_width: inDevicePixels(screen.width),
    screen_height: inDevicePixels(screen.height),
    window_width: inDevicePixels(innerWidth),
    window_height: inDevicePixels(innerHeight),
    pixel_ratio: devicePixelRatio,
    colour_depth: screen.colorDepth,
    gamut: ["rec2020", "p3"].find((gamut) => matchMedia(`(color-gamut: ${gamut})`).matches) ?? "srgb",
  };
}

export class Stage {
  #context = $("#pictures").getContext("2d");
  #laidOutFor = null;
  #fits = false;

  constructor(sitting, trial) {
    this.sitting = sitting;
    this.trial = trial;
    this.image = new ImageData(trial.width, trial.height);
    this.names = trial.task === "pair" ? ["A", "B"] : ["Reference", "Test"];
    this.lefts = [0, sitting.sequential ? 0 : trial.width + sitting.gap];
    this.labels = this.names.map((name) => element("span", { hidden: true }, name));
    $("#labels").replaceChildren(...this.labels);
  }

  /** Follows the window. Returns whether the pictures can be shown. */
  ready() {
    const key = [visualViewport.width, visualViewport.height, visualViewport.scale, devicePixelRatio].join();
    if (key !== this.#laidOutFor) {
      this.#laidOutFor = key;
      this.#fits = checkFit(this.sitting);
      this.#layOut();
    }
    return this.#fits;
  }

  /** Shows view `frame` of the given sides (0 and 1), both in the same refresh. */
  draw(bytes, frame, sides) {
    this.#context.clearRect(0, 0, this.#context.canvas.width, this.#context.canvas.height);
    for (const side of sides) {
      const offset = 3 * this.trial.width * this.trial.height * (2 * frame + side);
      this.#context.putImageData(unpack(bytes, offset, this.image), this.lefts[side], 0);
    }
    this.labels.forEach((label, side) => (label.hidden = !sides.includes(side)));
  }

  #layOut() {
    const { width, height } = this.trial;
    const [ratio, unit, across] = [devicePixelRatio, layoutUnit(), this.lefts[1] + width];
    const centred = (room) => Math.max(0, Math.floor(room / 2 / unit) * unit);
    const above = roundUp(ABOVE, unit);
    const left = centred(innerWidth - across / ratio);
    const top = above + centred(innerHeight - height / ratio - above - BELOW);
    const place = (part, lengths) => {
      for (const [name, length] of Object.entries(lengths)) part.style[name] = `${length}px`;
    };
    sizeExactly($("#pictures"), across, height);
    place($("#pictures"), { left, top });
    this.labels.forEach((label, side) =>
      place(label, { left: left + this.lefts[side] / ratio, top: top - 26, width: width / ratio }),
    );
    // By the tallest scene, so that the buttons stay where they are from trial to trial.
    const tallest = this.sitting.height / ratio;
    place($("#voting"), { top: above + centred(innerHeight - tallest - above - BELOW) + tallest + 10 });
  }
}
