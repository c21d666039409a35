"""A virtual display, with the hands and eyes of someone who sits at it."""

import os
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
from Xlib import XK, X, display, error, protocol
from Xlib.ext import xtest

from harness import wait_until


@contextmanager
def virtual_desktop():
    reading, writing = os.pipe()
    words = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(words, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as number:
                yield Desktop(f":{number.readline().strip()}")
        finally:
            server.terminate()


def _is_shown(window):
    with suppress(error.BadWindow):  # SDL makes and destroys some as it starts
        return window.get_attributes().map_state == X.IsViewable


class Desktop:
    def __init__(self, name):
        self.env = {"DISPLAY": name}
        self._display = display.Display(name)
        self._root = self._display.screen().root

    def windows(self):
        return [one for one in self._root.query_tree().children if _is_shown(one)]

    def picture(self):
        data = self._root.get_image(0, 0, 1280, 720, X.ZPixmap, 0xFFFFFFFF).data
        return np.frombuffer(data, np.uint8).reshape(720, 1280, 4)[..., 2::-1]

    def focus(self):
        wait_until(lambda: self.picture().mean() > 5, "a picture")
        self.windows()[0].set_input_focus(X.RevertToParent, X.CurrentTime)
        self._display.sync()

    def key(self, name, down):
        code = self._display.keysym_to_keycode(XK.string_to_keysym(name))
        self._fake(X.KeyPress if down else X.KeyRelease, code)

    def move_mouse(self, right_px):
        self._fake(X.MotionNotify, 1, x=right_px, y=0)

    def close_window(self):
        """As a window manager asks for it."""
        window, atom = self.windows()[0], self._display.intern_atom
        data = 32, [atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0]
        window.send_event(
            protocol.event.ClientMessage(window=window, client_type=atom("WM_PROTOCOLS"), data=data)
        )
        self._display.sync()

    def _fake(self, *event, **place):
        xtest.fake_input(self._display, *event, **place)
        self._display.sync()
