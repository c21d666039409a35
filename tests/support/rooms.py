"""Small maps that each pose one problem: a row of rooms, from west to east."""

from builders import wad_bytes

WIDTH = 256
LIFT = {"special": 62, "arg0": 1, "arg1": 32, "arg2": 105, "playeruse": True, "repeatspecial": True}
EXIT = {"special": 243, "playeruse": True}
MIRROR = {"special": 182}
DEADLY = {"special": 115}
SLIME = {"special": 71, "texturefloor": "NUKAGE1"}


def write_rooms(path, rooms, start, doors=None, east=None, more_starts=(), pickup=None):
    """A room is its length and its sector's keys. `doors` has the keys of the lines between them,
    by the eastern room's number, and `east` those of the last wall. We start facing east,
    towards a thing of type `pickup`."""
    blocks, sides = [], []

    def line(first, second, front, back=None, keys=None):
        for name, sector in (("sidefront", front), ("sideback", back)):
            if sector is not None:
                parts = ("middle",) if back is None else ("top", "bottom")
                keys = {**(keys or {}), name: len(sides)}
                sides.append({"sector": sector, **{f"texture{part}": "BRICK7" for part in parts}})
        shape = {"blocking" if back is None else "twosided": True}
        blocks.append(("linedef", {"v1": first, "v2": second, **shape, **keys}))

    x = 0
    for number, (length, keys) in enumerate([*rooms, (0, None)]):
        south, north = 2 * number, 2 * number + 1
        blocks += [("vertex", {"x": float(x), "y": float(y)}) for y in (0, WIDTH)]
        if keys is None:
            line(north, south, number - 1, keys=east)
            break
        if number:
            line(north, south, number - 1, number, (doors or {}).get(number))
        else:
            line(south, north, 0)
        line(north, north + 2, number)
        line(south + 2, south, number)
        plain = {"texturefloor": "FLOOR5_4", "textureceiling": "CEIL3_5", "lightlevel": 176}
        blocks.append(("sector", {**plain, "heightceiling": 256, **keys}))
        x += length
    blocks += [("sidedef", side) for side in sides]
    blocks += [("thing", {"x": float(start), "y": WIDTH / 2, "type": kind}) for kind in (1, 11)]
    blocks += [("thing", {"x": float(x), "y": WIDTH / 2, "type": 11}) for x in more_starts]
    if pickup:
        always = dict.fromkeys(("dm", *(f"skill{n}" for n in range(1, 6))), True)
        blocks.append(("thing", {"x": start + 50.0, "y": WIDTH / 2, "type": pickup, **always}))
    text = 'namespace = "zdoom";\n' + "".join(
        f"{kind} {{ {' '.join(f'{key} = {_text(value)};' for key, value in keys.items())} }}\n"
        for kind, keys in blocks
    )
    path.write_bytes(wad_bytes([("MAP01", b""), ("TEXTMAP", text.encode()), ("ENDMAP", b"")]))
    return path


def _text(value):
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
