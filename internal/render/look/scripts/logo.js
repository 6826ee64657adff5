// A logo lies on white, unless it was drawn for a dark ground. Only the browser can read the pixels of every format.

// isForDarkGround is true if an image is see-through, and much of what it does show is nearly white and little is dark.
function isForDarkGround(image) {
  const side = 96;
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side }).getContext("2d");
  canvas.drawImage(image, 0, 0, side, side);
  const pixels = canvas.getImageData(0, 0, side, side).data;
  let [shown, light, dark] = [0, 0, 0];
  for (let i = 0; i < pixels.length; i += 4) {
    const [red, green, blue, alpha] = pixels.subarray(i, i + 4);
    const brightness = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    shown += alpha;
    if (brightness > 215) light += alpha;
    if (brightness < 80) dark += alpha;
  }
  return shown < 0.9 * 255 * side * side && light > shown / 4 && dark < light / 4;
}

for (const image of document.querySelectorAll(".logo")) {
  // One that cannot be read stays on white.
  image.decode().then(() => image.classList.toggle("on-dark", isForDarkGround(image))).catch(() => {});
}
