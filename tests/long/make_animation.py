"""Renews `docs/match.gif` with the six seconds of a real match that hold the most frags.

It needs the `video` extra, and a machine that has nothing else to do.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import av
from PIL import Image

from combobot.world.observation import TICS_PER_SECOND

SECONDS, WIDTH_PX, TICS_PER_PICTURE, COLOURS = 6, 576, 3, 160


def bot(*words):
    command = [sys.executable, "-m", "combobot", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def busiest_start_s(recording):
    frags = [one["seconds"] for one in bot("replay", recording)["events"] if one["kind"] == "frag"]
    starts = [max(0.0, second - 1.5) for second in frags] or [0.0]
    return max(starts, key=lambda start: sum(0 < one - start < SECONDS - 0.5 for one in frags))


def write_gif(video, path):
    with av.open(str(video)) as container:
        frames = list(container.decode(video=0))[::TICS_PER_PICTURE]
    height_px = round(frames[0].height * WIDTH_PX / frames[0].width)
    pictures = (frame.to_image(width=WIDTH_PX, height=height_px) for frame in frames)
    first, *rest = (one.quantize(COLOURS, Image.Quantize.FASTOCTREE) for one in pictures)
    duration_ms = round(1000 * TICS_PER_PICTURE / TICS_PER_SECOND, -1)
    first.save(path, save_all=True, append_images=rest, duration=duration_ms, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1.0)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/match.gif")
    flags, match_flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        recording, clip = Path(folder, "match.rec"), Path(folder, "clip.mp4")
        bot("match", "--minutes", flags.minutes, "--record", recording, *match_flags)
        start_s = busiest_start_s(recording)
        bot("replay", recording, "--from", start_s, "--to", start_s + SECONDS, "--video", clip)
        write_gif(clip, flags.out)
