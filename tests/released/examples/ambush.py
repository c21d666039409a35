"""A profile of your own. Try `bot eval --profile examples/ambush.py --against-profile champion`."""

from combobot import Controls, Profile


class Ambush:
    """Stand still for a second, and keep turning. The champion's Shoot fires meanwhile."""

    name = "ambush"

    def run(self, scene, rng):
        for _ in range(35):
            scene = yield Controls(turn_deg=25.0)  # each yield plays one tic
            if scene.glimpses:
                scene = yield Controls()  # the tracker needs a second look


def worth_waiting(scene):
    well_armed = scene.known.weapon not in ("fist", "pistol") and scene.status.ammo >= 10
    in_the_open = scene.known.around.units.mean() > 200
    return well_armed and in_the_open and scene.status.health >= 70 and not scene.enemies


PROFILE = Profile.named("champion").adding(Ambush(), when=worth_waiting)
