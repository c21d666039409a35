"""The few packets of the engine's UDP protocol that we recognise or send."""

_LOBBY = 0x30

ADMITTED = bytes((_LOBBY, 4))  # The host has taken a guest into its lobby.
ALL_HERE = bytes((_LOBBY, 3))  # The lobby is full. The fourth byte is the guest's slot.
LOBBY_FULL = bytes((_LOBBY, 5))  # The host has no seat left for this guest.
LEAVE_LOBBY = bytes((_LOBBY, 2))  # From a host, it cancels the game.
LEAVE_MATCH = bytes((0x80, 0))


def is_bare_setup(packet: bytes) -> bool:
    """Whether this is a guest's setup packet without its name and other settings.

    The host reads those even so, from what an earlier packet has left in its buffer.
    """
    return len(packet) == 10 and packet[0] == 0x20
