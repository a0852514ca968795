"""Remake tensorkit/drawing/plots/letters.npz, from the font DejaVu Sans Mono that matplotlib carries."""

from pathlib import Path

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

FILE = Path(__file__).parents[2] / "tensorkit/drawing/plots/letters.npz"
LATIN_GREEK_CYRILLIC = [*range(0x20, 0x7F), *range(0xA1, 0x180), *range(0x391, 0x3CF), *range(0x400, 0x460)]

if __name__ == "__main__":
    font = ImageFont.truetype(findfont("DejaVu Sans Mono"), 13.5)
    shapes = []
    for code in LATIN_GREEK_CYRILLIC:
        image = Image.new("L", (8, 17))
        ImageDraw.Draw(image).text((0, 13), chr(code), fill=255, font=font, anchor="ls")
        shapes.append(np.asarray(image) // 17 * 17)
    np.savez_compressed(FILE, codes=np.array(LATIN_GREEK_CYRILLIC, np.int32), shapes=np.stack(shapes))
