"""The kinds of thing that the detector tells apart."""

ENEMY = "enemy"
WEAPONS = ("shotgun", "super_shotgun", "chaingun", "rocket_launcher", "plasma_rifle", "bfg")
HEALTH = "health"
ARMOR = "armor"
BONUS = "bonus"  # A bonus gives one point of health or armour.
AMMO = "ammo"
PICKUPS = (*WEAPONS, HEALTH, ARMOR, BONUS, AMMO)
ROCKET = "rocket"
MISSILES = (ROCKET, "plasma")  # These are the kinds that fly.
KINDS = (ENEMY, *PICKUPS, *MISSILES)
